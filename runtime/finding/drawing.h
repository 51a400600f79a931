#pragma once

#include "runtime/heap/block.h"
#include "runtime/platform/text.h"

namespace heapwarden {

/// Reports travel, and the program's data may be secret.
enum class UserData : bool { Hidden, Shown };

/// Draws a chunk field by field, with marks under its damaged bytes.
void drawChunk(const Block &block, UserData userData, Text &text);

} // namespace heapwarden
