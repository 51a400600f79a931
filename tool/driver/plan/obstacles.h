// The named reasons for leaving a command, or a source, as it is.
#pragma once

#include "tool/driver/command/compiler_command.h"
#include "tool/driver/process/compiler.h"

namespace heapwarden::driver {

using Reason = std::optional<std::string>;

/// Whether a build system is asking about the compiler, and must get the compiler's own answer.
bool isConfigureProbe(const CompilerCommand &command);

/// Why the command's output cannot work with the runtime at all.
Reason whyUncheckable(const Compiler &compiler, const CompilerCommand &command);

/// The library on a link line that would serve malloc in the runtime's place.
Reason rivalAllocator(const CompilerCommand &command);

bool isFreestanding(const CompilerCommand &command);

/// Whether a source is a named pipe.
bool readsPipe(const CompilerCommand &command);

/// Why the command's sources must be compiled as they are, and not from a preprocessed text.
Reason whyNoText(const CompilerCommand &command);

/// Whether a preprocessed text has a pragma with a name that Clang would expand as a macro. It does
/// so only while compiling, not under -E.
bool hasMacroInPragma(llvm::StringRef text);

/// Hooks are local to their file, so a module must not pass them on. A text that only imports named
/// modules can have them.
bool isModuleOrImportsHeader(const CompilerCommand &command, llvm::StringRef text);
/// Whether it is a module, or imports anything.
bool usesModules(const CompilerCommand &command, llvm::StringRef text);

} // namespace heapwarden::driver
