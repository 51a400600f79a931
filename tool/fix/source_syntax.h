// The little that a fix must know of C++, read off one file's tokens. In doubt, each says no.
#pragma once

#include "tool/fix/patch.h"

#include <optional>

namespace heapwarden::fix {

using Tokens = llvm::ArrayRef<report::SourceToken>;

/// The file's tokens from `token` on.
Tokens tokensFrom(const report::SourceFile &file, const report::SourceToken &token);
/// The token before `token`; empty at the start of the file.
llvm::StringRef textBefore(const report::SourceFile &file, const report::SourceToken &token);
/// The file's text from the first token to the last.
llvm::StringRef textOf(Tokens tokens);
bool startsWith(Tokens tokens, std::initializer_list<llvm::StringRef> texts);
bool containsTokens(const report::SourceFile &file, std::initializer_list<llvm::StringRef> texts);
/// The tokens from an opening bracket to its partner; empty if there is none.
Tokens bracketed(Tokens tokens);

/// The expression that starts `tokens` and ends its statement, if it is names, members,
/// subscripts and calls only.
Tokens simpleOperand(Tokens tokens);

/// "const char" for `const char *name`, if all declarations of that name in the file agree.
std::optional<std::string> declaredPointee(const report::SourceFile &file, llvm::StringRef name);
bool definesClassBefore(const report::SourceFile &file, llvm::StringRef name,
                        const report::SourceToken &token);

/// How to spell `free` at `token`. Adds an edit where the file lacks the header.
llvm::StringRef spellFree(const report::SourceFile &file, const report::SourceToken &token,
                          report::SourceEdits &edits);

} // namespace heapwarden::fix
