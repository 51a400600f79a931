add_executable(driver-unit command_parser_test.cpp plan_test.cpp)
target_link_libraries(driver-unit PRIVATE heapwarden-driver GTest::gtest_main)
# LLVM's include folder may hold libc++abi's <cxxabi.h>, which conflicts with libstdc++.
target_compile_definitions(driver-unit PRIVATE GTEST_HAS_CXXABI_H_=0)
