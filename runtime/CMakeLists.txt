# docs/architecture.md has the layers, and the one direction in which includes may point.
# A source named *_shared.cpp or *_static.cpp belongs to that kind of link alone.
file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS *.cpp)
file(GLOB calls_sources CONFIGURE_DEPENDS calls/*.cpp)
list(REMOVE_ITEM core_sources ${calls_sources})
list(FILTER calls_sources EXCLUDE REGEX "/exports_[a-z]+\\.cpp$")
include(calls/exports.cmake)
# Each processor has a folder with a processor.h; only this one's is built.
file(GLOB other_processors platform/*/processor.h)
list(FILTER other_processors EXCLUDE REGEX "/${CMAKE_SYSTEM_PROCESSOR}/processor.h$")
foreach(header IN LISTS other_processors)
  cmake_path(GET header PARENT_PATH folder)
  cmake_path(GET folder FILENAME processor)
  list(FILTER core_sources EXCLUDE REGEX "/platform/${processor}/")
endforeach()
set(shared_sources ${core_sources})
set(static_sources ${core_sources})
set(only_shared "(_shared|/entry/loader)\\.cpp$")
set(only_static "_static\\.cpp$")
list(FILTER shared_sources INCLUDE REGEX ${only_shared})
list(FILTER static_sources INCLUDE REGEX ${only_static})
list(FILTER core_sources EXCLUDE REGEX "${only_shared}|${only_static}")

function(add_runtime_objects target)
  add_library(${target} OBJECT ${ARGN})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_definitions(${target} PRIVATE HEAPWARDEN_CHECKED)
  # Always optimised, since the entry points rely on inlining and tail calls to find their caller.
  # Without built-ins, the compiler does not turn the allocator's own code into calls of it.
  target_compile_options(${target} PRIVATE -O2 -fno-exceptions -fno-rtti -fno-threadsafe-statics
    -fasynchronous-unwind-tables -ftls-model=initial-exec -fno-strict-aliasing -fsized-deallocation
    -fno-builtin-malloc -fno-builtin-calloc -fno-builtin-free -fno-stack-protector
    -U_FORTIFY_SOURCE -U_GLIBCXX_ASSERTIONS -fno-lto -fno-tree-slp-vectorize -foptimize-sibling-calls
    "SHELL:-include runtime/platform/glibc/own_calls.h")
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
endfunction()

add_runtime_objects(heapwarden-core ${core_sources})
add_runtime_objects(heapwarden-core-shared ${shared_sources})
add_runtime_objects(heapwarden-core-static ${static_sources})
add_runtime_objects(heapwarden-calls ${calls_sources})
foreach(kind shared static)
  add_runtime_objects(heapwarden-calls-${kind} calls/exports_${kind}.cpp)
  target_include_directories(heapwarden-calls-${kind} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endforeach()
# The nothrow operators catch what a new_handler throws.
set_source_files_properties(entry/operators.cpp PROPERTIES COMPILE_OPTIONS -fexceptions)
# This file needs the public names, and the loops of its memmove must not become calls of memmove.
set_source_files_properties(platform/glibc/own_calls_static.cpp PROPERTIES
                            COMPILE_OPTIONS "-DHEAPWARDEN_PUBLIC_NAMES;-fno-builtin")

# Linked as C, with nothing left undefined, so that no C++ library comes with it.
set(CMAKE_CXX_IMPLICIT_LINK_LIBRARIES "")

# Makes libheapwarden.so and libheapwarden.a from these parts, in a folder of the build tree.
function(add_runtime target folder)
  add_library(${target} SHARED)
  add_library(${target}-static STATIC)
  foreach(part IN LISTS ARGN)
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:${part}> $<TARGET_OBJECTS:${part}-shared>)
    target_sources(${target}-static PRIVATE $<TARGET_OBJECTS:${part}> $<TARGET_OBJECTS:${part}-static>)
  endforeach()
  set_target_properties(${target} ${target}-static PROPERTIES OUTPUT_NAME heapwarden LINKER_LANGUAGE C
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder}
    ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
  target_link_options(${target} PRIVATE
                      "LINKER:-z,defs,-z,now,-z,nodelete,-z,initfirst,--as-needed" -static-libgcc)
  # The light runtime has the versions too, since gold makes a program ask for them.
  set(versions ${CMAKE_CURRENT_BINARY_DIR}/versions.map)
  target_link_options(${target} PRIVATE "SHELL:-Xlinker \"--version-script=${versions}\"")
  set_target_properties(${target} PROPERTIES LINK_DEPENDS ${versions})
endfunction()

add_runtime(heapwarden-runtime lib heapwarden-calls heapwarden-core)
add_runtime(heapwarden-runtime-light lib/heapwarden/light heapwarden-core)

foreach(header gtest_listener.h heapwarden.h hook_abi.h)
  configure_file(include/heapwarden/${header} ${PROJECT_BINARY_DIR}/include/heapwarden/${header}
                 COPYONLY)
endforeach()

# The wrapper links this into each dynamic executable; see include/heapwarden/program_functions.h.
add_library(heapwarden-executable STATIC entry/executable_part.c)
target_include_directories(heapwarden-executable PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(heapwarden-executable PRIVATE -fno-lto)
set_target_properties(heapwarden-executable PROPERTIES POSITION_INDEPENDENT_CODE ON
                      ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/heapwarden)
add_dependencies(heapwarden-runtime heapwarden-executable)
