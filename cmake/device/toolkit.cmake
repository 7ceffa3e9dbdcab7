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

# Not every release links these folders to the top.
set(native "${root}/${CMAKE_HOST_SYSTEM_PROCESSOR}-linux")

find_in_cann(DEVICE_COMPILER FILES aarch64-target-linux-gnu-g++
  FOLDERS "${root}/toolkit/toolchain/hcc/bin" "${root}/tools/hcc/bin" "$ENV{TOOLCHAIN_DIR}/bin")
find_in_cann(GE_HEADER FILES graph/operator_reg.h
  FOLDERS "${root}/include" "${native}/include" "${root}/compiler/include")
find_in_cann(GE_LIBRARY FILES libgraph.so
  FOLDERS "${root}/lib64" "${native}/lib64" "${root}/compiler/lib64")

# The kernel SDK has two forms. The headers and the libraries must come from the same one.
set(context "")
# From 9.0, and then in 8.5.
foreach(folder "${root}/pkg_inc" "${native}/pkg_inc" "${root}/include" "${native}/include")
  if(NOT context AND EXISTS "${folder}/aicpu_common/context/common/cpu_kernel.h")
    set(context "${folder}/aicpu_common/context")
  endif()
endforeach()
if(context)
  set(KERNEL_INCLUDES "${context}/common" "${context}/cpu_proto" "${context}/cust_op"
    "${context}/utils")
  # These two are for the device, although they lie among the host's libraries.
  set(folders "${root}/lib64" "${native}/lib64")
  find_in_cann(CONTEXT_LIBRARY FILES libaicpu_context.a FOLDERS ${folders})
  find_in_cann(PROTOBUF_LIBRARY FILES libbase_ascend_protobuf.a FOLDERS ${folders})
else()
  set(sdk "${opp}/built-in/op_impl/aicpu/aicpu_kernel")
  set(oldest "${opp}/op_impl/built-in/aicpu/aicpu_kernel")
  if(IS_DIRECTORY "${oldest}" AND NOT IS_DIRECTORY "${sdk}")
    set(sdk "${oldest}")
  endif()
  find_in_cann(KERNEL_HEADER FILES cpu_kernel.h FOLDERS "${sdk}/inc")
  set(KERNEL_INCLUDES "${KERNEL_HEADER_FOLDER}")
  set(folders "${sdk}/lib/Ascend" "${sdk}/lib" "${sdk}/lib/device")
  if(NOT "$ENV{AICPU_SOC_VERSION}" STREQUAL "")
    list(PREPEND folders "${sdk}/lib/$ENV{AICPU_SOC_VERSION}")
  endif()
  find_in_cann(CONTEXT_LIBRARY FILES libcpu_kernels_context.a libcpu_kernels_context.so
    FOLDERS ${folders})
  find_in_cann(PROTOBUF_LIBRARY FILES libascend_protobuf.a FOLDERS ${folders})
endif()
if(missing)
  message(FATAL_ERROR "The CANN toolkit in ${root} lacks:${missing}\n"
    "Install the full development toolkit, not only the runtime. If the device's libraries are in "
    "a folder named after the chip, set AICPU_SOC_VERSION to that name.")
endif()
