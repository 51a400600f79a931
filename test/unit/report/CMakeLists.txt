add_executable(report-unit judge_test.cpp members_test.cpp names_test.cpp wrappers_test.cpp)
target_link_libraries(report-unit PRIVATE heapwarden-report GTest::gtest_main)
# LLVM's include folder may hold libc++abi's <cxxabi.h>, which conflicts with libstdc++.
target_compile_definitions(report-unit PRIVATE GTEST_HAS_CXXABI_H_=0)
