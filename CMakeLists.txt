cmake_minimum_required(VERSION 3.20)
project(opwright LANGUAGES CXX)

option(OPWRIGHT_PYTHON "Build the Python module (needs pybind11 and NumPy)" OFF)
option(OPWRIGHT_DEVICE "Build the CANN vendor package, in place of the simulator" OFF)
option(OPWRIGHT_WARNINGS_AS_ERRORS "Fail on compiler warnings" OFF)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra $<$<BOOL:${OPWRIGHT_WARNINGS_AS_ERRORS}>:-Werror>)

if(OPWRIGHT_PYTHON)
  find_package(Python 3.14 REQUIRED COMPONENTS Interpreter Development.Module NumPy)
else()
  find_package(Python 3.14 COMPONENTS Interpreter)
endif()

# Generated files are committed, so a machine that cannot run the generator can still build.
if(Python_FOUND)
  execute_process(COMMAND "${Python_EXECUTABLE}" -c "import jinja2, yaml"
    RESULT_VARIABLE lacks_generator ERROR_QUIET)
  if(NOT lacks_generator)
    execute_process(COMMAND "${Python_EXECUTABLE}" -B -m codegen
      WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" COMMAND_ERROR_IS_FATAL ANY)
    file(GLOB_RECURSE generator_inputs registry/*.yaml codegen/*.py codegen/*.j2
      python/opwright/model/*.py)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ops.yaml ${generator_inputs})
  endif()
  execute_process(
    COMMAND "${Python_EXECUTABLE}" -c "from importlib.metadata import distribution; \
print(distribution('cmeel-eigen').locate_file('cmeel.prefix/include'), end='')"
    OUTPUT_VARIABLE OPWRIGHT_EIGEN_HINT ERROR_QUIET)
endif()

include(cmake/opwright-config.cmake)

if(OPWRIGHT_DEVICE)
  # The package is generated afresh, with names that cannot take over the vendor's own ops.
  set(tree "${PROJECT_BINARY_DIR}/device_tree")
  execute_process(
    COMMAND "${Python_EXECUTABLE}" -B -m codegen --device-tree "${tree}" "${OPWRIGHT_EIGEN_DIR}"
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" COMMAND_ERROR_IS_FATAL ANY)
  file(GLOB_RECURSE copied aicpu_kernels/* op_proto/*)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${copied})
  set_target_properties(opwright_simulator PROPERTIES EXCLUDE_FROM_ALL ON)
  add_subdirectory("${tree}" device)
  return()
endif()

opwright_add_project(opwright_ops "${PROJECT_SOURCE_DIR}")
set_target_properties(opwright_ops_kernel_library PROPERTIES OUTPUT_NAME opwright_kernel_library)
opwright_add_runner(opwright_runner)

# Only a package uses the ONNX plug-in. Here it is compiled for the warnings and the linter.
opwright_list_sources("${PROJECT_SOURCE_DIR}")
add_library(opwright_onnx_plugin OBJECT ${ONNX_MAPPING} ${ONNX_LIBRARY})
opwright_compile_as_device_code(opwright_onnx_plugin)
opwright_include_project(opwright_onnx_plugin "${PROJECT_SOURCE_DIR}")
target_link_libraries(opwright_onnx_plugin PRIVATE opwright::simulator)

# The layout of the Python package, in which other projects find the SDK.
set_target_properties(opwright_ops opwright_runner PROPERTIES INSTALL_RPATH "$ORIGIN")
install(TARGETS opwright_simulator opwright_ops opwright_ops_kernel_library opwright_runner
  DESTINATION opwright/lib)
install(DIRECTORY aicpu_kernels cmake op_proto registry simulator DESTINATION opwright/sdk)
install(FILES ops.yaml DESTINATION opwright/sdk)

if(OPWRIGHT_PYTHON)
  execute_process(COMMAND "${Python_EXECUTABLE}" -m pybind11 --cmakedir
    OUTPUT_VARIABLE pybind11_hint OUTPUT_STRIP_TRAILING_WHITESPACE)
  find_package(pybind11 CONFIG REQUIRED HINTS "${pybind11_hint}")
  file(GLOB module_sources CONFIGURE_DEPENDS simulator/python/*.cc)
  pybind11_add_module(_native NO_EXTRAS ${module_sources})
  # One batch, because every file pays for pybind11's headers.
  set_target_properties(_native PROPERTIES CXX_STANDARD 17 UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
    INSTALL_RPATH "$ORIGIN/lib")
  set_source_files_properties(simulator/python/module.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_include_directories(_native PRIVATE simulator aicpu_kernels)
  target_link_libraries(_native PRIVATE opwright::simulator Python::NumPy)
  target_compile_options(_native PRIVATE -fno-plt)
  _opwright_sanitize(_native)
  install(TARGETS _native DESTINATION opwright)
endif()
