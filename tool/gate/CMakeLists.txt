find_package(Threads REQUIRED)
add_library(heapwarden-gate STATIC
  census.cpp
  descendants.cpp
  file_server.cpp
  filters.cpp
  pools.cpp
  process_tree.cpp
  records_folder.cpp
  run.cpp
  verdict.cpp
  watch_command.cpp)
target_link_libraries(heapwarden-gate PUBLIC heapwarden-report PRIVATE Threads::Threads)
