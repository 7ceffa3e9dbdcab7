# The kernel library. It is a project of its own because it has another compiler.
cmake_minimum_required(VERSION 3.16)
project(cust_aicpu_kernels LANGUAGES CXX)

include(../../sources.cmake)
opwright_list_sources("${TREE}")
set(hand_written ${KERNELS} ${SHAPE_FUNCTIONS} ${SHAPE_LIBRARY} ${KERNEL_LIBRARY})

add_library(cust_aicpu_kernels SHARED ${ADAPTERS} ${SHAPE_RULES} ${hand_written})
opwright_compile_as_device_code(cust_aicpu_kernels)
opwright_include_project(cust_aicpu_kernels "${TREE}")
opwright_batch_generated(cust_aicpu_kernels ${hand_written})
opwright_literal_glob(root "${TREE}")
file(GLOB third_party "${root}/third_party/*")
target_include_directories(cust_aicpu_kernels SYSTEM PRIVATE ${KERNEL_INCLUDES} ${third_party})
target_compile_definitions(cust_aicpu_kernels PRIVATE _GLIBCXX_USE_CXX11_ABI=1)
target_compile_options(cust_aicpu_kernels PRIVATE -march=armv8-a)
# The vendor's context holds RunCpuKernel, to which nothing of ours refers.
target_link_libraries(cust_aicpu_kernels PRIVATE
  -Wl,--whole-archive "${CONTEXT_LIBRARY}" "${PROTOBUF_LIBRARY}" -Wl,--no-whole-archive -pthread)
# Every kernel library on a device has its own protobuf, which must not stand in for another's.
get_filename_component(protobuf "${PROTOBUF_LIBRARY}" NAME)
target_link_options(cust_aicpu_kernels PRIVATE
  -Wl,--exclude-libs=${protobuf} -Wl,-Bsymbolic -Wl,-z,relro,-z,now)
set_target_properties(cust_aicpu_kernels PROPERTIES
  OUTPUT_NAME "${KERNEL_FILE}" PREFIX "" SUFFIX "" SKIP_BUILD_RPATH ON)
