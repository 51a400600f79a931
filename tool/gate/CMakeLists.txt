add_library(heapwarden-gate STATIC
  filters.cpp
  process_tree.cpp
  records_folder.cpp
  run.cpp
  verdict.cpp
  watch_command.cpp)
target_link_libraries(heapwarden-gate PUBLIC heapwarden-report)
