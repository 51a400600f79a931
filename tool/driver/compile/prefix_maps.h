// The instrumentation records paths as the line markers spell them, and ignores -ffile-prefix-map.
#pragma once

#include "tool/driver/command/compiler_command.h"

namespace heapwarden::driver {

/// Applies the command's maps to the text's line markers, so that objects stay reproducible.
void mapLineMarkers(const CompilerCommand &command, std::string &text);

} // namespace heapwarden::driver
