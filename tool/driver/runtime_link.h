// Puts the runtime on a link line.
#pragma once

#include "tool/driver/compiler.h"
#include "tool/driver/compiler_command.h"

namespace heapwarden {

enum class LinkKind : std::uint8_t {
  None,        ///< no link, or one whose output is linked again
  Dynamic,     ///< takes the shared runtime
  Static,      ///< takes the archive
  Freestanding ///< a program without the C library
};

LinkKind linkKind(const CompilerCommand &command);

/// "z" for -lz, -l:libz.a or /usr/lib/libz.so.1; empty for any other argument.
llvm::StringRef libraryName(const Argument &argument);

/// Adds the runtime if the command's kind of link takes it.
void addRuntime(const Compiler &compiler, CompilerCommand &command);

} // namespace heapwarden
