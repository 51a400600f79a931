add_library(heapwarden-rewrite STATIC
  allocation_sites.cpp
  ast_walk.cpp
  bounds_hooks.cpp
  bounds_sites.cpp
  callees.cpp
  candidates.cpp
  dialect.cpp
  edits.cpp
  hooks.cpp
  holder_frames.cpp
  loops.cpp
  object_layout.cpp
  object_uses.cpp
  outline.cpp
  parse.cpp
  parse_text.cpp
  pointer_facts.cpp
  prelude.cpp
  rewriter.cpp
  slice.cpp
  token_sites.cpp
  tokens.cpp
  user_part.cpp)
target_link_libraries(heapwarden-rewrite PUBLIC heapwarden-llvm)
# GCC 12 sees an overlap that is not there in `"literal" + std::string` (its bug 105329).
target_compile_options(heapwarden-rewrite PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
