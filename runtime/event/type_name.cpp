#include "runtime/event/type_name.h"

namespace heapwarden {
namespace {

int nesting(char character) {
  constexpr std::string_view opening = "<([{";
  constexpr std::string_view closing = ">)]}";
  return (opening.find(character) != std::string_view::npos) -
         (closing.find(character) != std::string_view::npos);
}

bool isNameCharacter(unsigned char character) {
  const int letter = character | 0x20;
  return (letter >= 'a' && letter <= 'z') || (character >= '0' && character <= '9') ||
         character == '_' || character == '$' || character >= 0x80;
}

} // namespace

std::string_view typeNameIn(std::string_view text) {
  // GCC writes "... [with Type = T; ...]" and Clang "... [Type = T, ...]".
  for (const std::string_view marker : {"[with Type = ", "[Type = "}) {
    const size_t at = text.find(marker);
    if (at == std::string_view::npos)
      continue;
    text.remove_prefix(at + marker.size());
    size_t length = 0;
    for (int depth = 0; length + 1 < text.size(); depth += nesting(text[length++]))
      if (depth == 0 && (text[length] == ';' || text[length] == ','))
        break;
    return {text.data(), length};
  }
  return text;
}

uint32_t typeKeyOf(std::string_view name) {
  std::string_view last;
  int depth = 0;
  for (size_t at = 0; at < name.size();) {
    size_t end = at;
    while (end < name.size() && isNameCharacter(name[end]))
      ++end;
    const std::string_view word(name.data() + at, end - at);
    if (word.empty()) {
      if (depth == 0 && name[at] == ':')
        last = {};
      depth += nesting(name[end++]);
    } else if (depth == 0 && word != "const" && word != "volatile") {
      last = word;
    }
    at = end;
  }
  uint32_t key = 0;
  for (const unsigned char character : last)
    key = (key ^ character) * 16777619;
  return key;
}

} // namespace heapwarden
