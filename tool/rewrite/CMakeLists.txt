# Includes point one way: text < parse < allocation, bounds < this folder.
add_library(heapwarden-rewrite STATIC
  text/dialect.cpp text/edits.cpp text/tokens.cpp text/unevaluated.cpp text/unit.cpp
  parse/expand.cpp parse/front_end.cpp parse/gcc_shims.cpp parse/outline.cpp parse/parse.cpp
  parse/slice.cpp parse/walk.cpp
  allocation/callees.cpp allocation/candidates.cpp allocation/conversions.cpp
  allocation/holder_frames.cpp allocation/hook_calls.cpp allocation/large_locals.cpp
  allocation/parsed_sites.cpp allocation/test_frames.cpp allocation/token_sites.cpp
  allocation/types.cpp
  bounds/element_use.cpp bounds/pointer_facts.cpp bounds/subscripts.cpp
  exemptions.cpp prelude.cpp rewriter.cpp user_part.cpp)
target_link_libraries(heapwarden-rewrite PUBLIC heapwarden-llvm)
# GCC 12 sees an overlap that is not there in `"literal" + std::string` (its bug 105329).
target_compile_options(heapwarden-rewrite PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
# It also sees a null `this` in Clang's headers, once it has inlined RecursiveASTVisitor.
set_source_files_properties(parse/walk.cpp PROPERTIES COMPILE_OPTIONS -Wno-nonnull)

# The tool carries the hooks' headers in itself, each under its folder's name and its own.
file(GLOB headers CONFIGURE_DEPENDS hooks/*.h ${PROJECT_SOURCE_DIR}/runtime/include/heapwarden/*_abi.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers})
set(embedded "")
foreach(header IN LISTS headers)
  string(REGEX MATCH "/[^/]*/[^/]*$" path ${header})
  file(READ ${header} text)
  string(APPEND embedded "{\"${path}\", R\"header(${text})header\"},\n")
endforeach()
file(CONFIGURE OUTPUT embedded_headers.inc CONTENT "@embedded@" @ONLY)
set_source_files_properties(prelude.cpp PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
