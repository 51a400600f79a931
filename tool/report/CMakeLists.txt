add_library(heapwarden-report STATIC
  files.cpp
  finding.cpp
  frames.cpp
  groups.cpp
  identity.cpp
  json_input.cpp
  json_reader.cpp
  json_writer.cpp
  junit_output.cpp
  merge.cpp
  names.cpp
  plain_text.cpp
  records.cpp
  sarif_output.cpp
  source_file.cpp
  suppressions.cpp
  symbolizer.cpp
  text_output.cpp
  trail.cpp
  verdict.cpp
  wording.cpp)
target_link_libraries(heapwarden-report PUBLIC heapwarden-llvm)
# GCC 12 wrongly warns about "text" + std::string in C++20 (its bug 105329).
target_compile_options(heapwarden-report PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
