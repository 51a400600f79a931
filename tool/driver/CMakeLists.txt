add_library(heapwarden-driver STATIC
  checked_build.cpp
  command_parser.cpp
  compiler.cpp
  compiler_command.cpp
  help.cpp
  invocation.cpp
  obstacles.cpp
  process.cpp
  rewrite_command.cpp
  runtime_link.cpp
  scratch.cpp
  steps.cpp
  wrap_command.cpp)
target_link_libraries(heapwarden-driver PUBLIC heapwarden-llvm heapwarden-rewrite)
# Designated initialisers leave the other members at their defaults on purpose.
target_compile_options(heapwarden-driver PRIVATE -Wno-missing-field-initializers)
