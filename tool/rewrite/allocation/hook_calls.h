// Turns allocation and release sites into calls of the hooks.
#pragma once

#include "tool/rewrite/allocation/candidates.h"

#include <optional>
#include <string>

namespace heapwarden::rewrite {

/// A type that the rewriter works out itself, where no hook template can deduce it.
struct KnownType {
  /// Empty if there is none.
  std::string spelling;
  /// The flags and the size of hook_abi.h.
  unsigned long traits = 0;
  /// Clang rejected its declaration, or a part of that.
  bool isInvalid = false;
};

/// Hooks a C++ expression that gives a pointer to the new object. `possibleArray` names a type
/// that may turn out to be an array, which makes `new T` a `new[]`.
void hookNew(Unit &unit, Candidate &site, TokenRange expression, Form form,
             std::optional<TokenRange> possibleArray = std::nullopt, unsigned long flags = 0);
/// Hooks `new (pointer) T` for a single object. It costs far less than hookNew.
void hookPlacement(Unit &unit, Candidate &site, TokenRange expression);
void hookDelete(Unit &unit, Candidate &site, TokenRange operand, Form form);

/// As hookNew and hookDelete, for the local and unnamed types that C++98 keeps out of templates.
void hookNewOfType(Unit &unit, Candidate &site, TokenRange expression, Form form,
                   const KnownType &type);
void hookDeleteOfType(Unit &unit, Candidate &site, TokenRange operand, Form form,
                      const KnownType &type);

/// Hooks a call of the malloc family, free included, which spans from the start of its callee to
/// its closing parenthesis.
void hookMallocCall(Unit &unit, Candidate &site, TokenRange call, const KnownType &type);

} // namespace heapwarden::rewrite
