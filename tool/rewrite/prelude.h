// The hooks' declarations and definitions, which go around the rewritten text.
//
// Their texts are not preprocessed, so `$NAME` stands in for macros. They are valid from C89 and
// C++98 on. A hook holds no static data. Its name starts with __heapwarden, by which reports drop
// its frame.
#pragma once

#include "tool/rewrite/dialect.h"
#include "tool/rewrite/edits.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"

#include <string>

namespace heapwarden {

/// The file that line markers and debug information give for the hooks.
constexpr llvm::StringRef preludeFileName = "<heapwarden>";

using Macros = llvm::StringMap<std::string>;

/// Replaces each `$NAME` that is among the macros, and leaves the others.
std::string expand(llvm::StringRef text, const Macros &macros);

class Prelude {
public:
  /// Each distinct text is added once, in the order of first use.
  void addBefore(llvm::StringRef text) { add(text, before); }
  void addAfter(llvm::StringRef text) { add(text, after); }
  bool isFirstUse(llvm::StringRef key) { return used.insert(key).second; }

  /// The edited text, with the hooks that it calls.
  std::string surround(const Tokens &tokens, Edits &edits, const Dialect &dialect) const;

private:
  void add(llvm::StringRef text, std::string &part) {
    if (isFirstUse(text))
      part += text;
  }

  llvm::StringSet<> used;
  std::string before;
  std::string after;
};

} // namespace heapwarden
