if(CMAKE_VERSION VERSION_LESS 3.21)
  set(heapwarden_FOUND FALSE)
  set(heapwarden_NOT_FOUND_MESSAGE "heapwarden needs linker launchers, from CMake 3.21 on")
  return()
endif()

include("${CMAKE_CURRENT_LIST_DIR}/heapwarden-functions.cmake")
get_filename_component(heapwarden_PREFIX "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
_heapwarden_use_prefix("${heapwarden_PREFIX}")

# For <heapwarden/heapwarden.h> in a target that is not always checked.
if(NOT TARGET heapwarden::headers)
  add_library(heapwarden::headers INTERFACE IMPORTED)
  target_include_directories(heapwarden::headers INTERFACE "${heapwarden_PREFIX}/include")
endif()
