add_library(heapwarden-cli STATIC
  arguments.cpp
  explain_command.cpp
  fix_command.cpp
  help_command.cpp
  report_command.cpp
  report_files.cpp
  rewrite_command.cpp
  run_command.cpp
  wrap_command.cpp)
target_link_libraries(heapwarden-cli PUBLIC heapwarden-driver heapwarden-fix heapwarden-gate)
