// Suppression files, of which LeakSanitizer's are a subset. docs/gate.md gives the syntax.
#pragma once

#include "tool/report/model/finding.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/Support/Error.h"

namespace heapwarden::report {

/// LeakSanitizer's matching: anywhere in `text`, with `*` for any run of characters, and `^` and
/// `$` for the ends.
bool matchesPattern(llvm::StringRef pattern, llvm::StringRef text);

class Suppressions {
public:
  /// Adds the entries of a file called `name`, or none if a line is bad.
  llvm::Error add(llvm::StringRef text, llvm::StringRef name);

  /// Marks the findings that an entry matches, and the leaks that only those own.
  void apply(std::vector<Finding> &findings);

  /// Counts for each entry the findings that it matched; repeats of one place count once.
  std::vector<SuppressionUse> uses() const;

private:
  enum Field : uint8_t { Function = 1, File = 2, Module = 4, Type = 8 };
  struct Condition {
    unsigned fields;
    llvm::StringRef pattern;
  };
  struct Entry {
    std::optional<Kind> kind;
    /// Indexes into `conditions`.
    std::vector<unsigned> conditions;
    SuppressionUse use;
    std::vector<uint64_t> places;
  };

  llvm::Error addLine(llvm::StringRef line, std::string place);
  const std::vector<unsigned> &conditionsMetBy(Field field, llvm::StringRef text);
  Entry *firstMatch(const Finding &finding);

  std::vector<Entry> entries;
  std::vector<Condition> conditions;
  std::vector<unsigned> entryOfCondition;
  llvm::DenseMap<std::pair<unsigned, llvm::StringRef>, std::vector<unsigned>> met;
};

} // namespace heapwarden::report
