add_library(heapwarden-gate STATIC
  arguments.cpp
  explain_command.cpp
  filters.cpp
  fix_command.cpp
  process_tree.cpp
  records_folder.cpp
  report_command.cpp
  report_files.cpp
  run_command.cpp
  watch_command.cpp)
target_link_libraries(heapwarden-gate PUBLIC heapwarden-report)
