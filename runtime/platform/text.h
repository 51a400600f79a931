// Text built without the heap or stdio's streams.
#pragma once

#include "runtime/base/split.h"
#include "runtime/platform/vector.h"

#include <string_view>

namespace heapwarden {

class Text {
public:
  void append(std::string_view more);
  [[gnu::format(printf, 2, 3)]] void format(const char *pattern, ...);
  /// Appends a whole file, and says whether it could be read.
  bool appendFile(const char *path);

  void clear() { characters.clear(); }
  bool overflowed() const { return characters.overflowed(); }
  std::string_view view() const { return {characters.begin(), characters.size()}; }
  const char *terminated();

private:
  Vector<char> characters;
};

bool writeAll(long descriptor, std::string_view text);
/// Prints "heapwarden: MESSAGE" to stderr.
[[gnu::format(printf, 1, 2)]] void warn(const char *pattern, ...);

} // namespace heapwarden
