add_library(heapwarden-report STATIC
  files.cpp
  finding.cpp
  fixes.cpp
  frames.cpp
  groups.cpp
  html_output.cpp
  identity.cpp
  json_input.cpp
  json_reader.cpp
  json_writer.cpp
  junit_output.cpp
  merge.cpp
  names.cpp
  patch.cpp
  plain_text.cpp
  records.cpp
  sarif_output.cpp
  source_file.cpp
  source_syntax.cpp
  suppressions.cpp
  symbolizer.cpp
  tail_calls.cpp
  text_output.cpp
  trail.cpp
  verdict.cpp
  wording.cpp)
target_link_libraries(heapwarden-report PUBLIC heapwarden-llvm)
# GCC 12 wrongly warns about "text" + std::string in C++20 (its bug 105329).
target_compile_options(heapwarden-report PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)

# Clang warns about a call inside libstdc++ 12's own std::stable_sort.
target_compile_options(heapwarden-report
                       PRIVATE $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)

# The HTML report carries its style sheet and its script.
file(READ page/page.css page_style)
file(READ page/page.js page_script)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/page.css page/page.js)
configure_file(page/page_assets.inc.in page_assets.inc @ONLY)
target_include_directories(heapwarden-report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
