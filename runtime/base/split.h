#pragma once

#include <algorithm>
#include <string_view>

namespace heapwarden {

/// Removes and returns the text up to the first `separator`, or all of it.
inline std::string_view takeUntil(std::string_view &text, char separator) {
  const std::string_view taken(text.data(), std::min(text.find(separator), text.size()));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return taken;
}

} // namespace heapwarden
