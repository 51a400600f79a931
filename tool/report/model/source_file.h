// The user's source files: lines to show, statements to recognise, tokens to patch.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Chrono.h"

#include <optional>
#include <set>
#include <string>
#include <vector>

namespace heapwarden::report {

struct SourceToken {
  /// Points into the file's text.
  llvm::StringRef text;
  unsigned line = 0;
  bool isName = false;
  bool inDirective = false;
};

class SourceFile {
public:
  /// Null if there is no such regular file. Each path is read once.
  static const SourceFile *open(llvm::StringRef path);

  SourceFile(std::string bytes, llvm::sys::TimePoint<> modified);
  SourceFile(const SourceFile &) = delete;

  /// The bytes as they are on disk.
  llvm::StringRef text() const { return bytes; }
  llvm::StringRef digest() const { return hash; }
  llvm::sys::TimePoint<> modified() const { return time; }
  unsigned lineCount() const { return lineStarts.size() - 1; }
  /// Line `number`, from 1, with its line end; empty if there is none.
  llvm::StringRef line(unsigned number) const;
  unsigned lineAt(size_t offset) const;
  size_t offsetOf(llvm::StringRef part) const { return part.data() - bytes.data(); }

  /// Without comments.
  llvm::ArrayRef<SourceToken> tokens() const { return allTokens; }
  /// Without directives either.
  llvm::ArrayRef<SourceToken> code() const;
  llvm::ArrayRef<SourceToken> tokensOn(unsigned line) const;
  /// Whether the file has a `typedef` or a `using` that makes this name a type.
  bool declaresAlias(llvm::StringRef name) const;
  /// A digest of the statements that touch a line, whatever their layout. Compilers differ on
  /// which line of a statement a call has. 0 for a line with nothing but braces.
  uint32_t statementDigest(unsigned line) const;

private:
  std::string bytes, hash;
  llvm::sys::TimePoint<> time;
  std::vector<size_t> lineStarts;
  std::vector<SourceToken> allTokens;
  /// Filled when first needed.
  mutable std::vector<SourceToken> codeTokens;
  mutable std::optional<std::set<llvm::StringRef>> aliases;
};

} // namespace heapwarden::report
