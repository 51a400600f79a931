add_library(heapwarden-report STATIC
  input/json_input.cpp
  input/json_reader.cpp
  input/record_reader.cpp
  input/test_logs.cpp
  judge/baseline.cpp
  judge/identity.cpp
  judge/merge.cpp
  judge/suppressions.cpp
  model/cycles.cpp
  model/finding.cpp
  model/frames.cpp
  model/names.cpp
  model/profile.cpp
  model/source_file.cpp
  model/trail.cpp
  output/call_tree.cpp
  output/causes.cpp
  output/groups.cpp
  output/html_output.cpp
  output/json_writer.cpp
  output/junit_output.cpp
  output/massif_output.cpp
  output/notes.cpp
  output/profile_html.cpp
  output/profile_text.cpp
  output/profile_wording.cpp
  output/sarif_output.cpp
  output/text_output.cpp
  output/wording.cpp
  symbols/captured_reads.cpp
  symbols/code.cpp
  symbols/conversions.cpp
  symbols/last_holders.cpp
  symbols/members.cpp
  symbols/modules.cpp
  symbols/profile_sites.cpp
  symbols/symbolizer.cpp
  symbols/tail_calls.cpp
  symbols/test_cases.cpp
  symbols/wrappers.cpp)
target_sources(heapwarden-report PRIVATE ${PROJECT_SOURCE_DIR}/runtime/protocol/options.cpp)
target_link_libraries(heapwarden-report PUBLIC heapwarden-support)

# Clang warns about a call inside libstdc++ 12's own std::stable_sort.
target_compile_options(heapwarden-report
                       PRIVATE $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)

# The HTML report carries its style sheet and its script.
file(READ output/page/page.css page_style)
file(READ output/page/page.js page_script)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS output/page/page.css output/page/page.js)
configure_file(output/page/page_assets.inc.in page_assets.inc @ONLY)
target_include_directories(heapwarden-report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
