# Finds the parts of CANN that a package needs, or says which are missing.
set(CANN_ROOT "" CACHE PATH "The CANN toolkit, such as /usr/local/Ascend/ascend-toolkit/latest")
set(root "${CANN_ROOT}")
set(opp "")
if(NOT root)
  set(opp "$ENV{ASCEND_OPP_PATH}")
  get_filename_component(above_opp "${opp}" DIRECTORY)
  foreach(candidate "$ENV{ASCEND_HOME_PATH}" "$ENV{ASCEND_TOOLKIT_HOME}" "$ENV{ASCEND_AICPU_PATH}"
                    "${above_opp}" /usr/local/Ascend/ascend-toolkit/latest /usr/local/Ascend/cann)
    if(NOT root AND IS_DIRECTORY "${candidate}")
      set(root "${candidate}")
    endif()
  endforeach()
endif()
if(NOT IS_DIRECTORY "${root}")
  message(FATAL_ERROR "CANN was not found. Source the toolkit's set_env.sh, which sets "
    "ASCEND_HOME_PATH, or name its folder (--cann, or -DCANN_ROOT).")
endif()
if(NOT opp)
  set(opp "${root}/opp")
endif()

set(missing "")
# Sets `variable` to the first of the files that exists in the first of the folders that has one.
function(find_in_cann variable)
  cmake_parse_arguments(PARSE_ARGV 1 "" "" "" "FILES;FOLDERS")
  foreach(folder IN LISTS _FOLDERS)
    foreach(file IN LISTS _FILES)
      if(EXISTS "${folder}/${file}")
        set(${variable} "${folder}/${file}" PARENT_SCOPE)
        set(${variable}_FOLDER "${folder}" PARENT_SCOPE)
        return()
      endif()
    endforeach()
  endforeach()
  list(JOIN _FILES " or " files)
  list(GET _FOLDERS 0 usual)
  set(missing "${missing}\n  ${files} (usually in ${usual})" PARENT_SCOPE)
endfunction()

set(sdk "${opp}/built-in/op_impl/aicpu/aicpu_kernel")
set(context "${root}/pkg_inc/op_common/aicpu_common/context")
set(device_libraries "${sdk}/lib/Ascend" "${sdk}/lib/$ENV{AICPU_SOC_VERSION}" "${sdk}/lib"
  "${sdk}/lib/device" "${root}/lib64" "${root}/ops_base/lib64")

find_in_cann(DEVICE_COMPILER FILES aarch64-target-linux-gnu-g++
  FOLDERS "${root}/toolkit/toolchain/hcc/bin" "${root}/tools/hcc/bin" "$ENV{TOOLCHAIN_DIR}/bin")
find_in_cann(GE_HEADER FILES graph/operator_reg.h FOLDERS "${root}/include" "${root}/compiler/include")
find_in_cann(GE_LIBRARY FILES libgraph.so FOLDERS "${root}/lib64" "${root}/compiler/lib64")
find_in_cann(KERNEL_HEADER FILES cpu_kernel.h FOLDERS "${sdk}/inc" "${context}/common")
find_in_cann(CONTEXT_LIBRARY FILES libcpu_kernels_context.a libaicpu_context.a libcpu_kernels_context.so
  FOLDERS ${device_libraries})
find_in_cann(PROTOBUF_LIBRARY FILES libascend_protobuf.a libbase_ascend_protobuf.a
  FOLDERS ${device_libraries})
if(missing)
  message(FATAL_ERROR "The CANN toolkit in ${root} lacks:${missing}\n"
    "Install the full development toolkit, not only the runtime.")
endif()

set(KERNEL_INCLUDES "${KERNEL_HEADER_FOLDER}")
if(KERNEL_HEADER_FOLDER STREQUAL "${context}/common")
  list(APPEND KERNEL_INCLUDES "${context}/cpu_proto" "${context}/cust_op" "${context}/utils")
endif()
