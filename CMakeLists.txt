cmake_minimum_required(VERSION 3.25)
project(heapwarden VERSION 0.1.0 DESCRIPTION "A heap checker for C and C++" LANGUAGES C CXX)

set(HEAPWARDEN_LLVM_VERSION "" CACHE STRING "Major version of LLVM and Clang; empty to choose")
if(NOT PROJECT_IS_TOP_LEVEL)
  include(tool/cmake/subproject.cmake)
  return()
endif()

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
option(HEAPWARDEN_TESTS "Build heapwarden's own tests" OFF)
option(HEAPWARDEN_WERROR "Treat warnings in heapwarden's own source as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra $<$<BOOL:${HEAPWARDEN_WERROR}>:-Werror>)

# The build tree has the layout of an installation, so the tool and the runtime find each other
# by relative path in both.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_subdirectory(runtime)
add_subdirectory(tool)
include(tool/cmake/install.cmake)
if(HEAPWARDEN_TESTS)
  add_subdirectory(test)
endif()
