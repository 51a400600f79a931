// Which compiler the user named.
#pragma once

#include "tool/driver/command/words.h"

#include <cstdint>

namespace heapwarden::driver {

enum class Family : std::uint8_t { Unknown, Gcc, Clang };

struct Compiler {
  /// The compiler's name, after any launchers such as ccache.
  Words program;
  Family family = Family::Unknown;
  unsigned version = 0;
  /// The triple that it builds for by default; empty for this machine.
  std::string target;
  /// Whether it is g++ or clang++ rather than gcc or clang.
  bool isCxxDriver = false;

  bool isClang() const { return family == Family::Clang; }
};

Compiler identifyCompiler(const Words &program);

} // namespace heapwarden::driver
