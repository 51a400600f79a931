// Puts the runtime on a link line.
#pragma once

#include "tool/driver/command/compiler_command.h"
#include "tool/driver/command/mode.h"
#include "tool/driver/process/compiler.h"

namespace heapwarden::driver {

enum class LinkKind : std::uint8_t {
  None,        ///< no link, or one whose output is linked again
  Dynamic,     ///< takes the shared runtime
  Static,      ///< takes the archive
  Freestanding ///< a program without the C library
};

/// Whether the linker is in its static mode when it comes to the C library.
bool takesCLibraryStatically(llvm::StringRef linkerCommand);

/// Asks the compiler, since options, specs, configuration files and scripts all shape a link.
LinkFacts askAboutLink(const Compiler &compiler, const CompilerCommand &command);

LinkKind linkKind(const CompilerCommand &command);

/// Adds the runtime if the command's kind of link takes it.
void addRuntime(const Compiler &compiler, CompilerCommand &command, Mode mode);

} // namespace heapwarden::driver
