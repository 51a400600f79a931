add_library(heapwarden-support STATIC
  files.cpp
  plain_text.cpp)
target_link_libraries(heapwarden-support PUBLIC heapwarden-llvm)
# GCC 12 wrongly warns about "text" + std::string in C++20 (its bug 105329).
target_compile_options(heapwarden-support PUBLIC $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
