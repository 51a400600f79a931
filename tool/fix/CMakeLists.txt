add_library(heapwarden-fix STATIC
  fixes.cpp
  patch.cpp
  source_syntax.cpp)
target_link_libraries(heapwarden-fix PUBLIC heapwarden-report)
