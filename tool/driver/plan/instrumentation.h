// The options that make a compiler check each access, with AddressSanitizer's instrumentation.
//
// The compiler's driver would link ASan's library if it saw -fsanitize=address on a link, so the
// option goes past it, straight to the compiler proper.
#pragma once

#include "tool/driver/plan/sanitizers.h"

namespace heapwarden::driver {

/// Gives the preprocessor the macros of the sanitizers that the user asked for.
Words sanitizerMacroOptions(const Compiler &compiler, const SanitizerRequest &request, Stage stage);

/// These follow the user's own options.
Words instrumentationOptions(const Compiler &compiler, const CompilerCommand &command,
                             const SanitizerRequest &request);

/// Has GCC pass its assembly through tool/assembly. The compile works without these too.
Words shorteningOptions(const Compiler &compiler, const CompilerCommand &command,
                        llvm::ArrayRef<std::string> texts);

/// Whether a preprocessed text may put variables side by side in a section, to be read as an array,
/// where Clang would pad them. It spares only sections whose names are identifiers.
bool hasPaddedSection(llvm::StringRef text);

/// GCC gives each global variable a twin, `__odr_asan.NAME`. Makes the twins in an object file weak
/// and hidden, so that a library exports nothing new, and a variable that objcopy renames or
/// weakens leaves no duplicate. Any other file is left alone.
llvm::Error hideOdrIndicators(const std::string &path);

} // namespace heapwarden::driver
