// Reads the shape of C and C++ code from its tokens alone. This runs for every finding, so it needs
// no header and no flags, and may be wrong about unusual code.
#pragma once

#include "tool/report/model/source_file.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

#include <optional>

namespace heapwarden::report {

/// Its members are indexes into a `Code`.
struct Function {
  /// The opening of its parameters, and its braces.
  int parameters, open, close;
  /// Whether the token that it was found from stands in a loop.
  bool inLoop;
};

/// The tokens around a line, without directives. An index outside them reads as empty text.
class Code {
public:
  Code(const SourceFile &file, unsigned line);

  llvm::StringRef operator[](int at) const { return has(at) ? tokens[at].text : ""; }
  bool is(int at, std::initializer_list<llvm::StringRef> texts) const {
    return llvm::is_contained(texts, (*this)[at]);
  }
  bool isName(int at) const { return has(at) && tokens[at].isName; }
  /// The indexes of the line's own tokens.
  auto ownTokens() const { return llvm::seq(firstOwn, endOfOwn); }

  /// The partner of the bracket at `at`, in the direction of `step`; outside if there is none.
  int partner(int at, int step) const;
  std::optional<Function> functionAround(int at) const;
  /// Whether the name at `use` is declared in the function's body, and lives no longer than it.
  bool isLocal(const Function &function, int use) const;
  /// Where that name is declared in the body, at `use` or before it.
  std::optional<int> findLocal(const Function &function, int use) const;
  /// Where the function has a parameter of that name.
  std::optional<int> findParameter(const Function &function, llvm::StringRef name) const;

  /// Skips what only converts a pointer: casts, parentheses and smart pointers.
  int skipConversions(int at) const;
  /// The name that the value at `at` calls, or `new`; empty if the value is no call.
  llvm::StringRef calleeAt(int at) const;
  /// The one `=` or `return` that takes the result of the line's call of `callee`, which need not
  /// be spelled there: it may be a hook or a macro.
  std::optional<int> findTaker(llvm::StringRef callee) const;

private:
  bool has(int at) const { return at >= 0 && static_cast<size_t>(at) < tokens.size(); }
  int enclosingBrace(int at) const;
  int skipName(int at, llvm::StringRef &name) const;

  const SourceFile &file;
  llvm::ArrayRef<SourceToken> tokens;
  int firstOwn = 0, endOfOwn = 0;
};

} // namespace heapwarden::report
