#include "tool/driver/compile/line_markers.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"

namespace heapwarden::driver {
namespace {

using llvm::StringRef;

struct PrefixMap {
  StringRef from;
  StringRef to;
};

/// The last map comes first, since it wins. The compiler applies them again, so there are none
/// unless that changes nothing more.
std::vector<PrefixMap> prefixMaps(const CompilerCommand &command) {
  if (command.last({"-fdebug-prefix-map=", "-fmacro-prefix-map="}))
    return {};
  std::vector<PrefixMap> maps;
  for (const Argument &argument : llvm::reverse(command.arguments))
    if (argument.name == "-ffile-prefix-map=") {
      const auto [from, to] = StringRef(argument.value).split('=');
      maps.push_back({from, to});
    }
  for (const PrefixMap &map : maps)
    if (map.to.empty() || map.to.find_first_of("=\"\\") != StringRef::npos ||
        llvm::any_of(maps, [&](const PrefixMap &next) {
          return map.to.starts_with(next.from) || next.from.starts_with(map.to);
        }))
      return {};
  return maps;
}

/// Replaces the octal escapes of bytes beyond ASCII, if they make UTF-8.
std::string withLetters(StringRef escaped) {
  std::string path;
  for (StringRef rest = escaped; !rest.empty();) {
    const bool isEscape = rest.starts_with("\\");
    unsigned char byte = 0;
    if (isEscape && !rest.substr(1, 3).getAsInteger(8, byte) && !llvm::isASCII(byte)) {
      path += static_cast<char>(byte);
      rest = rest.substr(4);
    } else {
      path += rest.take_front(1 + isEscape);
      rest = rest.substr(1 + isEscape);
    }
  }
  return llvm::json::isUTF8(path) ? path : escaped.str();
}

} // namespace

void respellLineMarkers(const CompilerCommand &command, std::string &text) {
  const std::vector<PrefixMap> maps = prefixMaps(command);
  // In octal, the first byte of a letter beyond ASCII starts with 3.
  if (maps.empty() && !StringRef(text).contains("\\3"))
    return;
  std::string respelled;
  for (const StringRef line : llvm::split(text, '\n')) {
    if (StringRef rest = line;
        rest.consume_front("# ") && (rest = rest.drop_while(llvm::isDigit)).consume_front(" \"")) {
      std::string path = withLetters(rest);
      const auto map = llvm::find_if(
          maps, [&](const PrefixMap &map) { return StringRef(path).starts_with(map.from); });
      if (map != maps.end())
        path.replace(0, map->from.size(), map->to);
      respelled.append(line.drop_back(rest.size())).append(path);
    } else {
      respelled.append(line);
    }
    respelled.push_back('\n');
  }
  text = std::move(respelled);
}

} // namespace heapwarden::driver
