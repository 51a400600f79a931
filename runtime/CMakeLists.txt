# docs/architecture.md has the layers, and the one direction in which includes may point.
file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS *.cpp)
list(FILTER core_sources EXCLUDE REGEX "/runtime/(calls/.*|.*/linkage_[a-z]+\\.cpp|entry/loader\\.cpp)$")
add_library(heapwarden-core OBJECT ${core_sources})

add_library(heapwarden-runtime SHARED $<TARGET_OBJECTS:heapwarden-core> platform/glibc/linkage_shared.cpp
                                      entry/loader.cpp)
add_library(heapwarden-runtime-static STATIC $<TARGET_OBJECTS:heapwarden-core> platform/glibc/linkage_static.cpp)

foreach(target heapwarden-core heapwarden-runtime heapwarden-runtime-static)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_definitions(${target} PRIVATE HEAPWARDEN_CHECKED)
  # Always optimised, since the entry points rely on inlining to find their caller. Without
  # built-ins, the compiler does not turn the allocator's own code into calls of it.
  target_compile_options(${target} PRIVATE -O2 -fno-exceptions -fno-rtti -fno-threadsafe-statics
    -fasynchronous-unwind-tables -ftls-model=initial-exec -fno-strict-aliasing -fsized-deallocation
    -fno-builtin-malloc -fno-builtin-calloc -fno-builtin-free -fno-stack-protector
    -U_FORTIFY_SOURCE -U_GLIBCXX_ASSERTIONS -fno-lto -fno-tree-slp-vectorize)
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
endforeach()
# The nothrow operators catch what a new_handler throws.
set_source_files_properties(entry/operators.cpp PROPERTIES COMPILE_OPTIONS -fexceptions)

set_target_properties(heapwarden-runtime heapwarden-runtime-static PROPERTIES
                      OUTPUT_NAME heapwarden LINKER_LANGUAGE C)
# Linked as C, with nothing left undefined, so that no C++ library comes with it.
set(CMAKE_CXX_IMPLICIT_LINK_LIBRARIES "")
target_link_options(heapwarden-runtime PRIVATE
                    "LINKER:-z,defs,-z,now,-z,nodelete,-z,initfirst,--as-needed" -static-libgcc)

foreach(header gtest_listener.h heapwarden.h hook_abi.h)
  configure_file(include/heapwarden/${header} ${PROJECT_BINARY_DIR}/include/heapwarden/${header}
                 COPYONLY)
endforeach()
