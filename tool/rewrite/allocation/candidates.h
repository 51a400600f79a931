// The tokens that may be sites, found without a parse.
#pragma once

#include "tool/rewrite/text/unit.h"

#include <heapwarden/hook_abi.h>

#include <vector>

namespace heapwarden::rewrite {

using Form = __heapwarden_form;

struct Candidate {
  enum Kind : unsigned char { New, Delete, MallocFamily, ConstructAt };
  enum State : unsigned char { Open, Hooked, NoSite };

  /// The keyword, or the function's name.
  TokenIndex token;
  Kind kind;
  bool isSystem;
  State state = Open;
  /// It is hooked, but Clang could not parse what gives its type.
  bool mayLackType = false;

  bool isExpression() const { return kind == New || kind == Delete; }
  /// Whether it counts as a site, and so is missed if it stays open.
  bool isCounted() const { return (isExpression() || kind == MallocFamily) && state != NoSite; }
  /// The grammar alone settles new and delete, which keeps most system headers out of
  /// the parse.
  bool needsParse() const { return !isSystem || kind == MallocFamily; }
};

class Candidates {
public:
  /// Asks the unit for a parse of those that need one.
  explicit Candidates(Unit &unit);

  llvm::MutableArrayRef<Candidate> all() { return found; }
  /// The candidate at this token if it is still open, or null.
  Candidate *openAt(TokenIndex token);

private:
  std::vector<Candidate> found;
};

struct MallocFunction {
  llvm::StringRef name;
  Form form;
  unsigned parameters;

  bool copiesString() const {
    return form == __heapwarden_form_strdup || form == __heapwarden_form_strndup;
  }
  /// Whether its block gets the type of the pointer that it ends up in.
  bool takesTypeFromUse() const { return form != __heapwarden_form_free && !copiesString(); }
};

/// The malloc-family function of this name, plain or built-in, or null.
const MallocFunction *findMallocFunction(llvm::StringRef name);

} // namespace heapwarden::rewrite
