// Turns allocation and release sites into calls of the prelude's hooks.
#pragma once

#include "tool/rewrite/candidates.h"
#include "tool/rewrite/edits.h"
#include "tool/rewrite/prelude.h"

#include <optional>
#include <string>

namespace heapwarden {

/// One text being rewritten, as every finder of sites sees it.
struct Unit {
  explicit Unit(const RewriteRequest &request)
      : dialect(request), tokens(request.text, dialect.standard), candidates(tokens, dialect),
        edits(tokens) {}

  /// "path:line" of the token, as a string literal.
  std::string siteLiteral(TokenIndex token) const;
  /// Qualified in C++, where argument-dependent lookup would instantiate the arguments' classes.
  std::string hookName(const llvm::Twine &stem) const;

  const Dialect dialect;
  const Tokens tokens;
  Candidates candidates;
  Edits edits;
  Prelude prelude;
  /// The value of _FORTIFY_SOURCE, once it has been looked for.
  std::optional<unsigned> fortifyLevel;
};

/// A type that the rewriter works out itself, where no hook template can deduce it.
struct KnownType {
  /// Empty if there is none.
  std::string spelling;
  /// The flags and the size of hook_abi.h.
  unsigned long traits = 0;
};

/// Hooks a C++ expression that gives a pointer to the new object. `possibleArray` names a type
/// that may turn out to be an array, which makes `new T` a `new[]`.
void hookNew(Unit &unit, Candidate &site, TokenRange expression, Form form,
             std::optional<TokenRange> possibleArray = std::nullopt, unsigned long flags = 0);
void hookDelete(Unit &unit, Candidate &site, TokenRange operand, Form form);

/// As hookNew and hookDelete, for the local and unnamed types that C++98 keeps out of templates.
void hookNewOfType(Unit &unit, Candidate &site, TokenRange expression, Form form,
                   const KnownType &type);
void hookDeleteOfType(Unit &unit, Candidate &site, TokenRange operand, Form form,
                      const KnownType &type);

/// Hooks a call of the malloc family, free included, which spans from the start of its callee to
/// its closing parenthesis.
void hookMallocCall(Unit &unit, Candidate &site, TokenRange call, const KnownType &type);

} // namespace heapwarden
