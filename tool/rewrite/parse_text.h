// The copy of the text that Clang parses. Every token keeps its offset.
#pragma once

#include "tool/rewrite/hooks.h"

#include <string>

namespace heapwarden {

struct ParseText {
  std::string text;
  /// Macros and declarations that stand in for what only GCC has.
  std::string shims;
};

enum class Extent : bool {
  /// Only the declarations that the sites seem to depend on.
  Slice,
  Whole,
};

ParseText makeParseText(const Unit &unit, Extent extent);

} // namespace heapwarden
