// The paths in a preprocessed text's line markers.
#pragma once

#include "tool/driver/command/compiler_command.h"

namespace heapwarden::driver {

/// Applies -ffile-prefix-map, which the instrumentation ignores, so that objects stay reproducible.
/// Also writes out the letters that Clang escapes, since Clang 23 refuses its own escapes.
void respellLineMarkers(const CompilerCommand &command, std::string &text);

} // namespace heapwarden::driver
