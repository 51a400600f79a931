// Turns accesses through pointers into calls of the --bounds hooks.
#pragma once

#include "tool/rewrite/hooks.h"

#include <string>

namespace heapwarden {

enum class Use : unsigned char {
  /// A reference is bound, which may be to the element past the end.
  Bind,
  /// A library function gets the object, and is sure to read some of it.
  Touch,
  Read,
  Write,
};

/// The bytes of the pointee that are accessed.
struct Access {
  Use use;
  unsigned long offset = 0;
  /// Nothing for the whole of a type that only an instantiation knows.
  std::optional<unsigned long> size;
};

struct AccessSite {
  Access access;
  /// The token whose line is reported.
  TokenIndex token;
  /// An expression for the pointer from which the address was formed; empty if it is its own.
  std::string base = {};
  bool baseIsFixed = false;
  /// The name of the loop's variable that caches the bounds, or empty.
  std::string window = {};
  bool windowIsWatchful = false;
  /// The pointee has attributes, which a template's deduction would drop.
  bool keepsTypeByCast = false;
};

/// `p` becomes `hook(p)`.
void hookPointer(Unit &unit, TokenRange pointer, const AccessSite &site);
/// `object` becomes `(*hook(&object))`.
void hookObject(Unit &unit, TokenRange object, const AccessSite &site);
/// `member` becomes `hook(this)->member`.
void hookImplicitThis(Unit &unit, TokenRange member, const AccessSite &site);
/// `smart` before `->` becomes `hook(smart.operator->())`.
void hookSmartPointer(Unit &unit, TokenRange smart, const AccessSite &site);

/// How a template uses a variable whose type only an instantiation knows.
enum class UnknownOperand : unsigned char { Dereferenced, Indexed, IndexedContainer };
/// Checks the access where the variable turns out to be a pointer, and passes anything else on.
void hookUnknownOperand(Unit &unit, TokenRange variable, UnknownOperand kind,
                        const AccessSite &site);

/// Declares the windows that the loop's accesses name.
void declareWindows(Unit &unit, TokenRange loop, llvm::ArrayRef<std::string> windows,
                    bool areWatchful);

} // namespace heapwarden
