add_library(heapwarden-rewrite STATIC
  allocation_sites.cpp
  ast_walk.cpp
  callees.cpp
  candidates.cpp
  dialect.cpp
  edits.cpp
  hooks.cpp
  parse.cpp
  parse_text.cpp
  prelude.cpp
  rewriter.cpp
  token_sites.cpp
  tokens.cpp
  user_part.cpp)
target_link_libraries(heapwarden-rewrite PUBLIC heapwarden-llvm)
