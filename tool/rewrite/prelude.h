// The hooks' definitions, which go in front of the rewritten text.
#pragma once

#include "tool/rewrite/hooks.h"

#include <string>

namespace heapwarden {

/// The file that line markers and debug information give for the hooks.
constexpr llvm::StringRef preludeFileName = "<heapwarden>";

/// The edited text, with the hooks that it calls.
std::string assemble(Unit &unit);

} // namespace heapwarden
