add_library(heapwarden-driver STATIC
  command/command_parser.cpp
  command/compiler_command.cpp
  command/invocation.cpp
  process/compiler.cpp
  process/default_standard.cpp
  process/process.cpp
  process/scratch.cpp
  plan/code_options.cpp
  plan/instrumentation.cpp
  plan/obstacles.cpp
  plan/runtime_link.cpp
  plan/sanitizers.cpp
  plan/steps.cpp
  compile/checked_build.cpp
  compile/line_markers.cpp
  compile/texts.cpp
  compile/warnings.cpp
  compile/wrap.cpp)
target_link_libraries(heapwarden-driver PUBLIC heapwarden-support heapwarden-rewrite)
# Designated initialisers leave the other members at their defaults on purpose.
target_compile_options(heapwarden-driver PUBLIC -Wno-missing-field-initializers)
