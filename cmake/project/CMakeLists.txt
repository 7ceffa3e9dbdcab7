# What `opwright build` configures. It writes the project's particulars to settings.cmake.
cmake_minimum_required(VERSION 3.20)
project(opwright_project LANGUAGES CXX)

include("${CMAKE_BINARY_DIR}/settings.cmake")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
include(../opwright-config.cmake)

if(REGISTRY_FOLDER)
  opwright_add_project(kernels "${REGISTRY_FOLDER}")
  target_sources(kernels PRIVATE ${SOURCES})
  target_compile_options(kernels PRIVATE -Wall)
else()
  opwright_add_kernels(kernels ${SOURCES})
  # Existing kernels are written for, and tested with, the vendor's laxer flags.
  target_compile_options(kernels PRIVATE -fno-strict-aliasing)
  if(NOT OPWRIGHT_SANITIZE)
    target_compile_options(kernels PRIVATE -O2)
  endif()
endif()
target_include_directories(kernels BEFORE PRIVATE ${INCLUDE_DIRS})
target_compile_definitions(kernels PRIVATE ${DEFINES})

if(OPWRIGHT_SANITIZE OR CMAKE_CROSSCOMPILING)
  opwright_add_runner(runner)
endif()
