add_executable(assembly-unit shadow_stores_test.cpp shorten_test.cpp transfers_test.cpp)
target_link_libraries(assembly-unit PRIVATE heapwarden-assembly GTest::gtest_main)
# LLVM's include folder may hold libc++abi's <cxxabi.h>, which conflicts with libstdc++.
target_compile_definitions(assembly-unit PRIVATE GTEST_HAS_CXXABI_H_=0)
