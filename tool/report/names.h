// Types and functions as GCC, Clang and the demangler spell them.
#pragma once

#include "llvm/ADT/StringRef.h"

#include <string>

namespace heapwarden {

/// A type or function as a programmer writes it: `std::string`, no default template arguments,
/// no compiler's clone suffix.
llvm::StringRef readable(llvm::StringRef name);

/// A function's qualified name, without return type and parameters.
llvm::StringRef qualifiedName(llvm::StringRef function);

/// What every spelling of a type or function shares: its last name, without template arguments.
llvm::StringRef stem(llvm::StringRef name);

/// The first template argument in `name`; empty if there is none.
llvm::StringRef firstTemplateArgument(llvm::StringRef name);

} // namespace heapwarden
