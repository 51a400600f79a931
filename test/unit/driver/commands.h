// Command lines as plain strings, for tables of cases.
#pragma once

#include "tool/driver/command/compiler_command.h"

#include "llvm/ADT/StringExtras.h"

namespace heapwarden::driver {

inline Words wordsOf(llvm::StringRef line) {
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(line, words);
  return {words.begin(), words.end()};
}

inline CompilerCommand commandOf(llvm::StringRef line, bool cxxDriver = false) {
  return parseCompilerCommand(wordsOf(line), cxxDriver);
}

inline std::string lineOf(const CompilerCommand &command) {
  return llvm::join(command.without({}), " ");
}

} // namespace heapwarden::driver
