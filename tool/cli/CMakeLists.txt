add_library(heapwarden-cli STATIC
  arguments.cpp
  explain_command.cpp
  fix_command.cpp
  report_command.cpp
  report_files.cpp
  run_command.cpp)
target_link_libraries(heapwarden-cli PUBLIC heapwarden-fix heapwarden-gate)
