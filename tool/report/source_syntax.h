// The little that a fix must know of C++, read off one file's tokens. In doubt, each says no.
#pragma once

#include "tool/report/patch.h"

#include <optional>

namespace heapwarden {

using Tokens = llvm::ArrayRef<SourceToken>;

/// The file's tokens from `token` on.
Tokens tokensFrom(const SourceFile &file, const SourceToken &token);
/// The token before `token`; empty at the start of the file.
llvm::StringRef textBefore(const SourceFile &file, const SourceToken &token);
/// The file's text from the first token to the last.
llvm::StringRef textOf(Tokens tokens);
bool startsWith(Tokens tokens, std::initializer_list<llvm::StringRef> texts);
bool containsTokens(const SourceFile &file, std::initializer_list<llvm::StringRef> texts);
/// The tokens from an opening bracket to its partner; empty if there is none.
Tokens bracketed(Tokens tokens);

/// The expression that starts `tokens` and ends its statement, if it is names, members,
/// subscripts and calls only.
Tokens simpleOperand(Tokens tokens);

/// "const char" for `const char *name`, if all declarations of that name in the file agree.
std::optional<std::string> declaredPointee(const SourceFile &file, llvm::StringRef name);
bool definesClassBefore(const SourceFile &file, llvm::StringRef name, const SourceToken &token);

/// How to spell `free` at `token`. Adds an edit where the file lacks the header.
llvm::StringRef spellFree(const SourceFile &file, const SourceToken &token, SourceEdits &edits);

} // namespace heapwarden
