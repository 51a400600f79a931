#include "tool/support/plain_text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"

using llvm::StringRef;

namespace heapwarden {

std::string number(uint64_t value) {
  std::string digits = std::to_string(value);
  for (size_t at = digits.size(); at > 3; at -= 3)
    digits.insert(at - 3, ",");
  return digits;
}

std::string counted(uint64_t value, StringRef noun) {
  const StringRef plural = noun.ends_with("s") ? "es" : "s";
  return (number(value) + " " + noun + (value == 1 ? "" : plural)).str();
}

std::string validText(StringRef text) {
  return llvm::json::isUTF8(text) ? text.str() : llvm::json::fixUTF8(text);
}

std::string printable(StringRef text, bool keepNewlines) {
  if (llvm::all_of(text, llvm::isPrint))
    return text.str();
  const std::string valid = validText(text);
  std::string result;
  for (StringRef rest = valid; !rest.empty();) {
    const unsigned char c = rest.front();
    const bool isLayout = c == '\t' || (c == '\n' && keepNewlines);
    size_t bad = (c < ' ' && !isLayout) || c == 0x7F;
    if (c == 0xC2 && static_cast<unsigned char>(rest[1]) < 0xA0)
      bad = 2; // A terminal obeys these controls too.
    if (rest.starts_with("\xEF\xBF\xBE") || rest.starts_with("\xEF\xBF\xBF"))
      bad = 3; // XML forbids these.
    result += bad ? "\xEF\xBF\xBD" : rest.take_front();
    rest = rest.substr(bad ? bad : 1);
  }
  return result;
}

std::string markup(StringRef text) {
  std::string result;
  llvm::raw_string_ostream out(result);
  llvm::printHTMLEscaped(printable(text, /*keepNewlines=*/true), out);
  return result;
}

std::string shellCommand(llvm::ArrayRef<StringRef> words) {
  const auto isPlain = [](char c) {
    return llvm::isAlnum(c) || StringRef("_-./:=,+@%").contains(c);
  };
  std::string command;
  for (StringRef word : words) {
    if (!command.empty())
      command += ' ';
    if (!word.empty() && llvm::all_of(word, isPlain))
      command += word;
    else
      command += quoted(llvm::join(llvm::split(word, '\''), "'\\''"));
  }
  return command;
}

} // namespace heapwarden
