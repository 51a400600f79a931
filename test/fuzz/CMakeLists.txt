# libFuzzer targets, built only on request. Each NAME.cpp has its seed inputs in NAME/.
#
#   cmake -B build-fuzz -G Ninja -DHEAPWARDEN_TESTS=ON -DCMAKE_CXX_COMPILER=clang++-22 \
#     -DCMAKE_CXX_FLAGS=-fsanitize=fuzzer-no-link,address,undefined
#   ninja -C build-fuzz fuzz-NAME
#   build-fuzz/bin/fuzz-NAME -max_total_time=600 "$(mktemp -d)" test/fuzz/NAME
function(add_fuzzer name)
  add_executable(fuzz-${name} EXCLUDE_FROM_ALL ${name}.cpp)
  target_link_libraries(fuzz-${name} PRIVATE ${ARGN})
  target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
endfunction()

add_fuzzer(compiler_command heapwarden-driver)
add_fuzzer(finding_records heapwarden-report)
add_fuzzer(json_report heapwarden-report)
add_fuzzer(suppressions heapwarden-report)
