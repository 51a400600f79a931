# Layers, in the only direction that includes may point:
#   os < heap < stack < finding < check < leak < entry
add_library(heapwarden-core OBJECT
  os/lock.cpp os/memory_map.cpp os/options.cpp os/own_memory.cpp os/peek.cpp os/run_quietly.cpp
  os/signal_stack.cpp os/stopped_threads.cpp os/text.cpp os/thread_descriptor.cpp
  heap/large.cpp heap/mappings.cpp heap/page_heap.cpp heap/page_map.cpp heap/runs.cpp
  heap/slot_cache.cpp heap/span.cpp
  stack/depot.cpp stack/event.cpp stack/frame_facts.cpp stack/frame_rules.cpp stack/modules.cpp
  stack/predictor.cpp stack/type_name.cpp stack/unwinder.cpp
  finding/drawing.cpp finding/event_records.cpp finding/explain.cpp finding/finding.cpp
  finding/gate_link.cpp finding/log.cpp finding/region.cpp
  check/access.cpp check/allocate.cpp check/damage.cpp check/guard_pages.cpp check/made.cpp
  check/pool_objects.cpp check/private_operators.cpp check/quarantine.cpp check/release.cpp
  check/release_faults.cpp check/releasing.cpp check/thread_state.cpp check/verify.cpp
  leak/epoll_data.cpp leak/leak_groups.cpp leak/live_stack.cpp leak/ownership.cpp leak/roots.cpp leak/scan.cpp
  leak/touched_memory.cpp
  entry/bounds.cpp entry/describe.cpp entry/exec.cpp entry/hooks.cpp entry/leak_checks.cpp
  entry/library_calls.cpp entry/malloc.cpp entry/operators.cpp entry/printing.cpp entry/process.cpp
  entry/signal_masks.cpp entry/signals.cpp entry/statistics.cpp
)

add_library(heapwarden-runtime SHARED $<TARGET_OBJECTS:heapwarden-core> os/linkage_shared.cpp
                                      entry/loader.cpp)
add_library(heapwarden-runtime-static STATIC $<TARGET_OBJECTS:heapwarden-core> os/linkage_static.cpp)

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
