// The tokens that may be sites, found without a parse.
#pragma once

#include "tool/rewrite/dialect.h"
#include "tool/rewrite/tokens.h"

#include <heapwarden/hook_abi.h>

#include <vector>

namespace heapwarden {

using Form = __heapwarden_form;

struct Candidate {
  enum Kind : unsigned char { New, Delete, MallocFamily, ConstructAt, LibraryCall };
  enum State : unsigned char { Open, Hooked, NoSite };

  /// The keyword, or the function's name.
  TokenIndex token;
  Kind kind;
  bool isSystem;
  State state = Open;

  bool isExpression() const { return kind == New || kind == Delete; }
  /// Whether it counts as a site, and so is missed if it stays open.
  bool isCounted() const { return (isExpression() || kind == MallocFamily) && state != NoSite; }
  /// The grammar alone settles new, delete and built-ins, which keeps most system headers out of
  /// the parse.
  bool needsParse() const { return !isSystem || kind == MallocFamily; }
};

class Candidates {
public:
  Candidates(const Tokens &tokens, const Dialect &dialect);

  llvm::MutableArrayRef<Candidate> all() { return found; }
  /// The candidate at this token if it is still open, or null.
  Candidate *openAt(TokenIndex token);
  /// Whether the range holds anything that Clang must parse.
  bool needParse(TokenRange range) const;
  /// Whether the token is in an operand of sizeof, decltype or the like.
  bool isUnevaluated(TokenIndex token) const { return unevaluated[token]; }

  /// The flags of hook_abi.h that the unit's declarations of operator delete settle.
  unsigned long deleteFlags() const { return operatorDeleteFlags; }

private:
  unsigned long operatorDeleteFlags;
  std::vector<Candidate> found;
  std::vector<TokenIndex> toParse;
  std::vector<bool> unevaluated;
};

struct MallocFunction {
  llvm::StringRef name;
  Form form;
  unsigned parameters;
};

/// The malloc-family function of this name, plain or built-in, or null.
const MallocFunction *findMallocFunction(llvm::StringRef name);

} // namespace heapwarden
