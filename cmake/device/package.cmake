# Builds vendors/${VENDOR}: the libraries for the host here, and the kernels with CANN's compiler.
include(ExternalProject)
include("${CMAKE_CURRENT_LIST_DIR}/toolkit.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/../sources.cmake")

set(tree "${CMAKE_CURRENT_SOURCE_DIR}")
set(package "${CMAKE_BINARY_DIR}/vendors/${VENDOR}")
opwright_list_sources("${tree}")

function(add_host_library target folder)
  add_library(${target} SHARED ${ARGN})
  opwright_compile_as_device_code(${target})
  opwright_include_project(${target} "${tree}")
  target_include_directories(${target} SYSTEM PRIVATE "${GE_HEADER_FOLDER}")
  # CANN's host libraries have the old std::string, and its device libraries the new one.
  target_compile_definitions(${target} PRIVATE _GLIBCXX_USE_CXX11_ABI=0)
  target_compile_options(${target} PRIVATE -O2)
  target_link_libraries(${target} PRIVATE "${GE_LIBRARY}")
  set_target_properties(${target} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY "${package}/${folder}" SKIP_BUILD_RPATH ON)
endfunction()

add_host_library(cust_op_proto op_proto
  ${PROTOTYPES} ${SHAPE_RULES} ${SHAPE_FUNCTIONS} ${SHAPE_LIBRARY} ${INFERENCE_LIBRARY})
if(INFERENCE_LIBRARY)
  opwright_batch_generated(cust_op_proto ${SHAPE_FUNCTIONS} ${SHAPE_LIBRARY} ${INFERENCE_LIBRARY})
endif()

function(add_plugin target framework)
  add_host_library(${target} framework/${framework} ${ARGN})
  # CANN renames protobuf's namespace.
  target_compile_definitions(${target} PRIVATE google=ascend_private)
  if(EXISTS "${GE_LIBRARY_FOLDER}/libregister.so")
    target_link_libraries(${target} PRIVATE "${GE_LIBRARY_FOLDER}/libregister.so")
  endif()
endfunction()

if(MAPPING)
  add_plugin(cust_tf_parsers tensorflow ${MAPPING})
endif()
add_plugin(cust_onnx_parsers onnx ${ONNX_MAPPING} ${ONNX_LIBRARY})

ExternalProject_Add(cust_aicpu_kernels
  SOURCE_DIR "${CMAKE_CURRENT_LIST_DIR}/kernels"
  BINARY_DIR "${CMAKE_CURRENT_BINARY_DIR}/kernels"
  CMAKE_ARGS -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DCMAKE_BUILD_TYPE=Release
    "-DCMAKE_CXX_COMPILER=${DEVICE_COMPILER}" "-DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM}"
    "-DCMAKE_LIBRARY_OUTPUT_DIRECTORY=${package}/op_impl/cpu/aicpu_kernel/impl"
    "-DKERNEL_FILE=${KERNEL_FILE}" -DCMAKE_INSTALL_PREFIX=<INSTALL_DIR>
  CMAKE_CACHE_ARGS "-DTREE:PATH=${tree}" "-DKERNEL_INCLUDES:STRING=${KERNEL_INCLUDES}"
    "-DCONTEXT_LIBRARY:FILEPATH=${CONTEXT_LIBRARY}"
    "-DPROTOBUF_LIBRARY:FILEPATH=${PROTOBUF_LIBRARY}"
  BUILD_ALWAYS ON
  USES_TERMINAL_BUILD ON
  INSTALL_COMMAND "")

configure_file("${tree}/op_proto/cust_aicpu_kernel.json"
  "${package}/op_impl/cpu/config/cust_aicpu_kernel.json" COPYONLY)
foreach(name opwright_names.json opwright_ops.yaml)
  configure_file("${tree}/${name}" "${package}/${name}" COPYONLY)
endforeach()
configure_file("${CMAKE_CURRENT_LIST_DIR}/set_env.bash" "${package}/bin/set_env.bash" COPYONLY)
