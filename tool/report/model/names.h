// Types and functions as GCC, Clang and the demangler spell them.
#pragma once

#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>
#include <vector>

namespace heapwarden::report {

llvm::StringRef demangled(llvm::StringRef symbol);

/// A type or function as a programmer writes it: `std::string`, no default template arguments,
/// no compiler's clone suffix.
llvm::StringRef readable(llvm::StringRef name);

/// The name of a local or a global in the source, from the compiler's. A stand-in for what has no
/// name, such as `ref.tmp`, `.str` or `<unknown>`, stays as it is.
llvm::StringRef variableName(llvm::StringRef name, bool isLocal);
/// Whether that is only what a compiler calls something that has no name.
bool isStandIn(llvm::StringRef variable);

/// A function's qualified name, without return type and parameters.
llvm::StringRef qualifiedName(llvm::StringRef function);

/// The class or namespace of a function; empty if it has none.
llvm::StringRef scopeOf(llvm::StringRef function);

/// The stem of the functions that compilers make to initialize globals.
inline constexpr llvm::StringLiteral staticInitializer = "(static initializer)";

/// The stem of lambdas and of classes without a name.
inline constexpr llvm::StringLiteral unnamed = "(unnamed)";

/// What every spelling of a type or function shares: its last name, without template arguments.
llvm::StringRef stem(llvm::StringRef name);

/// `name` with `<...>` for each list of template arguments.
std::string withoutTemplateArguments(llvm::StringRef name);

/// Whether a qualified function is a constructor or a destructor.
bool isSpecialMember(llvm::StringRef function);

/// The names, keywords and numbers in a line.
std::vector<llvm::StringRef> wordsIn(llvm::StringRef line);
/// Where `word` stands alone in `line`, if it does so exactly once.
std::optional<size_t> findOnce(llvm::StringRef line, llvm::StringRef word);

/// Whether a type is built in, such as `unsigned char`.
bool isFundamental(llvm::StringRef type);

/// An argument of the first template in `name`; empty if there is none.
llvm::StringRef templateArgument(llvm::StringRef name, unsigned index = 0);

} // namespace heapwarden::report
