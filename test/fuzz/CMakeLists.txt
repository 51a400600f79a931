# Each NAME.cpp has its seed inputs in NAME/. The tests give them to replay-NAME, which any compiler
# builds. The libFuzzer target fuzz-NAME is built on request:
#
#   cmake -B build-fuzz -G Ninja -DHEAPWARDEN_TESTS=ON -DCMAKE_CXX_COMPILER=clang++-22 \
#     -DCMAKE_CXX_FLAGS=-fsanitize=fuzzer-no-link,address,undefined
#   ninja -C build-fuzz fuzz-NAME
#   build-fuzz/bin/fuzz-NAME -max_total_time=600 "$(mktemp -d)" test/fuzz/NAME
add_library(replay-main OBJECT replay.cpp)

function(add_fuzzer name)
  add_executable(replay-${name} ${name}.cpp)
  target_link_libraries(replay-${name} PRIVATE replay-main ${ARGN})
  add_executable(fuzz-${name} EXCLUDE_FROM_ALL ${name}.cpp)
  target_link_libraries(fuzz-${name} PRIVATE ${ARGN})
  target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
endfunction()

add_fuzzer(compiler_command heapwarden-driver)
add_fuzzer(finding_records heapwarden-report)
add_fuzzer(json_report heapwarden-report)
add_fuzzer(suppressions heapwarden-report)

# Only the parsers are taken from the runtime: the fuzzer's sanitizer is the allocator here.
add_library(runtime-parsers OBJECT EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/runtime/protocol/options.cpp
            ${PROJECT_SOURCE_DIR}/runtime/stack/frame_rules.cpp)
target_include_directories(runtime-parsers PUBLIC ${PROJECT_SOURCE_DIR})
add_fuzzer(runtime_options runtime-parsers)
add_fuzzer(unwind_tables runtime-parsers)
