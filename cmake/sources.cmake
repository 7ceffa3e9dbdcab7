# The one description of a project's sources and flags, for the simulator and the device alike.
include_guard(GLOBAL)

# A folder's name, such that a glob takes it literally.
function(opwright_literal_glob result folder)
  string(REGEX REPLACE "([][*?])" "[\\1]" escaped "${folder}")
  set(${result} "${escaped}" PARENT_SCOPE)
endfunction()

# Sets these lists for the project in `folder`:
#   PROTOTYPES, MAPPING, ONNX_MAPPING, SHAPE_RULES, ADAPTERS          generated
#   KERNELS, SHAPE_FUNCTIONS                                          the author's
#   SHAPE_LIBRARY, KERNEL_LIBRARY, INFERENCE_LIBRARY, ONNX_LIBRARY    opwright's, if it carries them
function(opwright_list_sources folder)
  opwright_literal_glob(root "${folder}")
  file(GLOB_RECURSE sources FOLLOW_SYMLINKS CONFIGURE_DEPENDS RELATIVE "${folder}"
    "${root}/aicpu_kernels/*.cc" "${root}/op_proto/*.cc")
  # The first rule that matches a file claims it.
  set(rules
    ONNX_LIBRARY "^op_proto/opwright/onnx/"
    INFERENCE_LIBRARY "^op_proto/opwright/"
    MAPPING "^op_proto/tensorflow/"
    ONNX_MAPPING "^op_proto/onnx/"
    PROTOTYPES "^op_proto/"
    SHAPE_LIBRARY "^aicpu_kernels/opwright/(base|shape)/"
    KERNEL_LIBRARY "^aicpu_kernels/opwright/"
    SHAPE_RULES "^aicpu_kernels/generated/shapes/"
    ADAPTERS "^aicpu_kernels/generated/"
    SHAPE_FUNCTIONS "[.]shape[.]cc$"
    KERNELS ".")
  list(FILTER sources EXCLUDE REGEX "(^|/)[.]")
  # A link to a folder above it brings that folder's files a second time.
  foreach(source IN LISTS sources)
    get_filename_component(real "${folder}/${source}" REALPATH)
    string(MD5 key "${real}")
    if(seen_${key})
      list(REMOVE_ITEM sources "${source}")
    endif()
    set(seen_${key} TRUE)
  endforeach()
  while(rules)
    list(POP_FRONT rules name pattern)
    set(claimed ${sources})
    list(FILTER claimed INCLUDE REGEX "${pattern}")
    list(FILTER sources EXCLUDE REGEX "${pattern}")
    list(TRANSFORM claimed PREPEND "${folder}/")
    set(${name} ${claimed} PARENT_SCOPE)
  endwhile()
endfunction()

function(opwright_include_project target folder)
  target_include_directories(${target} PRIVATE "${folder}/aicpu_kernels")
  # For quoted includes only: an op named Time must not hide <time.h>.
  target_compile_options(${target} PRIVATE "-iquote${folder}/op_proto")
endfunction()

function(opwright_compile_as_device_code target)
  set_target_properties(${target} PROPERTIES
    CXX_STANDARD 17 CXX_STANDARD_REQUIRED ON POSITION_INDEPENDENT_CODE ON
    CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON CXX_SCAN_FOR_MODULES OFF)
  # Fused multiply-adds would make results differ between processors. The other two change no
  # value; they let loops with conditions and square roots vectorise.
  target_compile_options(${target} PRIVATE -ffp-contract=off -fno-trapping-math -fno-math-errno)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 8)
    # It wrongly warns of the visibility of a lambda inside another in a template.
    target_compile_options(${target} PRIVATE -Wno-attributes)
  endif()
endfunction()

# Generated files are small and share their headers, so they compile many to a batch. The further
# arguments are the hand-written files, which compile alone.
function(opwright_batch_generated target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 18)
  if(ARGN)
    set_source_files_properties(${ARGN} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  endif()
endfunction()
