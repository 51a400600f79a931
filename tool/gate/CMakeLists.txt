add_library(heapwarden-gate STATIC commands.cpp)
target_link_libraries(heapwarden-gate PUBLIC heapwarden-llvm)
