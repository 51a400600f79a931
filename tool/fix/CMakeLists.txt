add_library(heapwarden-fix STATIC
  fixes.cpp
  free_header.cpp
  parse_flags.cpp
  patch.cpp
  release_edits.cpp
  syntax_tree.cpp)
target_link_libraries(heapwarden-fix PUBLIC heapwarden-report)
# GCC wrongly sees a null pointer in Clang's lazily loaded lists.
target_compile_options(heapwarden-fix PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-nonnull>)
