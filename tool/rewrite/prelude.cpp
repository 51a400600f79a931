#include "tool/rewrite/prelude.h"

#include "tool/rewrite/parse/expand.h"

using llvm::StringRef;

namespace heapwarden::rewrite {
namespace {

/// The build makes this list from hooks/ and the runtime's ABI headers.
constexpr MemoryFile embeddedHeaders[] = {
#include "embedded_headers.inc"
};

bool namesNarrowTarget(StringRef text) {
  return llvm::any_of(std::array{"arch=", "\"no-", ",no-", "general-regs-only"},
                      [&](StringRef option) { return text.contains(option); });
}

/// Whether the user compiles some function for another processor, or with fewer features.
bool narrowsTarget(const Tokens &tokens) {
  for (TokenIndex index = 1; index != tokens.end(); ++index)
    if (tokens.is(index + 1, tok::l_paren) &&
        tokens.isWord(index, {"target", "__target__", "target_clones", "__target_clones__"}) &&
        !tokens.isSystem(index) && namesNarrowTarget(tokens.spelling(tokens.inside(index + 1))))
      return true;
  // The headers of the intrinsics narrow the target for their own functions.
  return llvm::any_of(tokens.directives(), [&](const Directive &directive) {
    const StringRef line = tokens.text().slice(directive.begin, directive.end);
    return directive.isPragma && line.contains("target") && namesNarrowTarget(line) &&
           !tokens.isSystemAt(directive.begin);
  });
}

std::string expandedHooks(const Unit &unit) {
  if (unit.hookHeaders.empty())
    return "";
  std::string input;
  if (unit.dialect.forClang)
    input += "#define __clang__ 1\n";
  else if (narrowsTarget(unit.tokens))
    input += "#define HEAPWARDEN_NARROWS_TARGET\n";
  if (unit.dialect.optimizes)
    input += "#define __OPTIMIZE__ 1\n";
  for (const StringRef header : unit.hookHeaders)
    input += ("#include <hooks/" + header + ">\n").str();
  std::vector<MemoryFile> files{{"/prelude", input}};
  llvm::append_range(files, embeddedHeaders);
  return expand(unit.dialect, files);
}

} // namespace

std::string editedText(Unit &unit) {
  // The compilers take the source's name from the first line marker, and GCC takes the working
  // directory from the second. The first is repeated after the prelude to leave the prelude's file.
  const llvm::ArrayRef<Stretch> marked = unit.tokens.stretches().drop_front();
  unsigned start = 0;
  std::string mainMarker = "# 1 \"<stdin>\"\n";
  if (!marked.empty() && marked[0].firstToken == 1) {
    mainMarker = ("# " + llvm::Twine(marked[0].line) + " \"" + marked[0].file + "\"\n").str();
    start = marked[marked.size() > 1 && marked[1].file.ends_with("//") ? 1 : 0].begin;
  }
  std::string result = start == 0 ? mainMarker : unit.tokens.text().take_front(start).str();
  result += "# 1 \"" + preludeFileName.str() + "\" 3\n";
  result += expandedHooks(unit) + '\n' + unit.declarations + mainMarker;
  unit.edits.apply(start, result);
  return result;
}

} // namespace heapwarden::rewrite
