# Under FetchContent or add_subdirectory, heapwarden is a build of its own, so that the parent's
# build type, flags, launchers and install rules neither reach it nor are changed by it.
include(ExternalProject)
include("${CMAKE_CURRENT_LIST_DIR}/heapwarden-functions.cmake")

set(prefix "${PROJECT_BINARY_DIR}/release")
ExternalProject_Add(heapwarden-tool
  SOURCE_DIR "${PROJECT_SOURCE_DIR}"
  BINARY_DIR "${prefix}"
  CMAKE_ARGS -DCMAKE_BUILD_TYPE=Release -DCMAKE_C_FLAGS= -DCMAKE_CXX_FLAGS=
             -DCMAKE_EXE_LINKER_FLAGS= -DCMAKE_SHARED_LINKER_FLAGS=
             -DHEAPWARDEN_LLVM_VERSION=${HEAPWARDEN_LLVM_VERSION}
  BUILD_ALWAYS TRUE # A new GIT_TAG changes the sources behind this step's back.
  INSTALL_COMMAND ""
  BUILD_BYPRODUCTS "${prefix}/bin/heapwarden" "${prefix}/lib/libheapwarden.so"
  EXCLUDE_FROM_ALL TRUE)
_heapwarden_use_prefix("${prefix}" heapwarden-tool)

add_library(heapwarden::headers INTERFACE IMPORTED GLOBAL)
target_include_directories(heapwarden::headers INTERFACE "${PROJECT_SOURCE_DIR}/runtime/include")
