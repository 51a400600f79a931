// The language standard that a compiler follows when no -std names one.
#pragma once

#include "tool/driver/process/compiler.h"

#include "llvm/ADT/StringRef.h"

namespace heapwarden::driver {

/// The -std option that matches a list of predefined macros, as `-E -dM` prints it.
std::string standardOption(llvm::StringRef macros, bool isCxx);

/// Asks the compiler. The answer of an executable is kept in the user's cache folder until the
/// executable changes. A script is asked each time, since it may choose another compiler.
std::string defaultStandardOption(const Compiler &compiler, bool isCxx);

} // namespace heapwarden::driver
