// Numbers and users' text, made fit for a sentence, a terminal, a shell or markup.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <string>

namespace heapwarden {

/// "1,024".
std::string number(uint64_t value);
/// "1 block", "2 blocks", "2 processes".
std::string counted(uint64_t value, llvm::StringRef noun);
/// An object, so that a std::string argument cannot lead the call to std::quoted.
inline constexpr auto quoted = [](llvm::StringRef text) { return "'" + text.str() + "'"; };

/// Valid UTF-8, with U+FFFD for each bad byte.
std::string validText(llvm::StringRef text);
/// Valid UTF-8 without control characters, tabs and (if asked) newlines aside.
std::string printable(llvm::StringRef text, bool keepNewlines = false);
/// Text for an element or a quoted attribute of XML or HTML.
std::string markup(llvm::StringRef text);
/// A command as a POSIX shell reads it.
std::string shellCommand(llvm::ArrayRef<llvm::StringRef> words);

} // namespace heapwarden
