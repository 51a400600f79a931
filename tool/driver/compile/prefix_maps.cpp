#include "tool/driver/compile/prefix_maps.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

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

} // namespace

void mapLineMarkers(const CompilerCommand &command, std::string &text) {
  const std::vector<PrefixMap> maps = prefixMaps(command);
  if (maps.empty())
    return;
  std::string mapped;
  for (StringRef line : llvm::split(text, '\n')) {
    if (StringRef path = line;
        path.consume_front("# ") && (path = path.drop_while(llvm::isDigit)).consume_front(" \"")) {
      const auto map =
          llvm::find_if(maps, [&](const PrefixMap &map) { return path.starts_with(map.from); });
      if (map != maps.end()) {
        mapped += (line.drop_back(path.size()) + map->to).str();
        line = path.drop_front(map->from.size());
      }
    }
    mapped.append(line).push_back('\n');
  }
  text = std::move(mapped);
}

} // namespace heapwarden::driver
