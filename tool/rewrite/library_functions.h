// The C library's functions whose heap ranges are checked, and how.
#pragma once

#include "llvm/ADT/StringRef.h"

#include <optional>

namespace heapwarden {

/// The signature and the body of an inline function that checks and then makes the call.
struct Wrapper {
  llvm::StringRef result;
  /// Types, separated by commas. The body knows the parameters as __a, __b and so on.
  llvm::StringRef parameters;
  llvm::StringRef body;
  /// Whether a compiler can evaluate the built-in form in a constant expression.
  bool folds = false;
};

/// A function of the printf family. A variadic call cannot go through an inline function.
struct Printer {
  enum Destination : unsigned char { Stream, Buffer, BoundedBuffer };
  Destination destination;
  /// The format's position among the arguments of the plain form.
  unsigned format;
  /// The runtime's function that formats into a buffer, without its prefix.
  llvm::StringRef entry = {};
};

struct LibraryFunction {
  /// Without `__builtin_` and `__..._chk`.
  llvm::StringRef name;
  bool isBuiltin;
  bool isFortified;
  /// One of these is set.
  const Wrapper *wrapper;
  const Printer *printer;

  bool isWide() const {
    return name.contains("wc") || name.contains("wmem") || name.contains("wprintf");
  }
};

std::optional<LibraryFunction> findLibraryFunction(llvm::StringRef spelling);

} // namespace heapwarden
