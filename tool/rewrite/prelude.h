// The hooks' definitions, which go in front of the rewritten text.
#pragma once

#include "tool/rewrite/text/unit.h"

namespace heapwarden::rewrite {

/// The file that line markers and debug information give for the hooks.
constexpr llvm::StringRef preludeFileName = "<heapwarden>";

/// The edited text, with the hooks that it calls.
std::string editedText(Unit &unit);

} // namespace heapwarden::rewrite
