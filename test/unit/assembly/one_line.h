// Statements are written in the tests on one line, between semicolons.
#pragma once

#include "llvm/ADT/StringExtras.h"

#include <algorithm>

inline std::string fromOneLine(llvm::StringRef statements) {
  std::string text;
  for (const llvm::StringRef statement : llvm::split(statements, "; ")) {
    const auto [mnemonic, operands] = statement.split(' ');
    if (statement.ends_with(":") || statement.starts_with("#"))
      text += statement;
    else if (statement.starts_with(".") || operands.empty())
      text += "\t" + statement.str();
    else
      text += "\t" + mnemonic.str() + "\t" + operands.str();
    text += "\n";
  }
  return text;
}

inline std::string toOneLine(std::string text) {
  std::ranges::replace(text, '\t', ' ');
  std::vector<llvm::StringRef> lines;
  for (const llvm::StringRef line : llvm::split(text, '\n'))
    if (!line.trim().empty())
      lines.push_back(line.ltrim());
  return llvm::join(lines, "; ");
}
