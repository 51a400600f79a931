#include "tool/rewrite/prelude.h"

#include "llvm/ADT/StringExtras.h"

using llvm::StringRef;

namespace heapwarden {
namespace {

/// GCC refuses to inline into a function that is compiled for another processor or with fewer
/// features, and that is an error for an always-inline function.
bool narrowsTarget(const Tokens &tokens) {
  const StringRef text = tokens.text();
  for (const StringRef option : {"arch=", "\"no-", ",no-", "general-regs-only"})
    for (size_t at = text.find(option); at != StringRef::npos; at = text.find(option, at + 1)) {
      const TokenIndex token = tokens.at(at);
      const size_t lineStart = text.rfind('\n', at) + 1;
      if (!tokens.isSystem(token) && text.slice(lineStart, at).contains("target"))
        return true;
    }
  return false;
}

std::string functionSpecifiers(const Dialect &dialect, bool isInlined) {
  const std::string attributes = isInlined ? "__always_inline__, $UNSEEN" : "$UNSEEN";
  if (dialect.isCxx)
    return "inline __attribute__((" + attributes + ", __visibility__(\"hidden\")))";
  // An inline function with external linkage should not call a static one.
  return isInlined ? "extern __inline__ __attribute__((__gnu_inline__, " + attributes + "))"
                   : "static __inline__ __attribute__((" + attributes + "))";
}

Macros commonMacros(const Tokens &tokens, const Dialect &dialect) {
  const bool isGcc = !dialect.forClang;
  const bool hasConstexpr = dialect.hasConstexpr();
  const bool canInline = !isGcc || !narrowsTarget(tokens);
  return {
      {"SIZE", "unsigned long"},
      {"WCHAR", dialect.isCxx ? "wchar_t" : "int"},
      {"SITE", "const char *__site"},
      {"WHERE", "$SITE, const char *__call"},
      {"TRAITS", "$SIZE __traits"},
      {"CONSTEXPR", hasConstexpr ? "constexpr" : ""},
      {"NOEXCEPT", hasConstexpr    ? "noexcept"
                   : dialect.isCxx ? "throw()"
                                   : ""},
      {"CONSTANT", hasConstexpr ? "__builtin_is_constant_evaluated()" : "0"},
      // GCC otherwise warns that a fresh block is read uninitialised.
      {"UNREAD_FIRST", isGcc ? "__attribute__((__access__(__none__, 1)))" : ""},
      {"UNREAD_SECOND", isGcc ? "__attribute__((__access__(__none__, 2)))" : ""},
      {"UNREAD_THIRD", isGcc ? "__attribute__((__access__(__none__, 3)))" : ""},

      {"HIDE", dialect.checksBounds && dialect.optimizes ? "__heapwarden_hide" : ""},

      {"EXTERN", dialect.isCxx ? "extern \"C\"" : "extern"},
      {"NO_PLT", isGcc ? ", __noplt__" : ""},
      {"THROWING", "$EXTERN __attribute__((__visibility__(\"default\")$NO_PLT))"},
      {"RUNTIME", "$THROWING __attribute__((__nothrow__))"},
      {"PURE", "$RUNTIME __attribute__((__pure__))"},

      {"UNSEEN",
       isGcc ? "__no_instrument_function__, __artificial__"
             : "__no_instrument_function__, __no_profile_instrument_function__, __nodebug__"},

      {"INLINED", functionSpecifiers(dialect, canInline)},
      // Without optimisation, an inlined hook would leave copies of its pointers in the user's
      // frame, where they hide leaks and use up the stack. It is also slower to compile.
      {"FUNCTION", functionSpecifiers(dialect, canInline && dialect.optimizes)},
      {"TEMPLATE", "$CONSTEXPR $FUNCTION"},
  };
}

} // namespace

std::string expand(StringRef text, const Macros &macros) {
  std::string expanded;
  for (size_t dollar; (dollar = text.find('$')) != StringRef::npos;) {
    expanded += text.take_front(dollar);
    text = text.drop_front(dollar + 1);
    const StringRef name = text.take_while([](char c) { return llvm::isUpper(c) || c == '_'; });
    const auto found = macros.find(name);
    if (found == macros.end()) {
      expanded += '$';
      continue;
    }
    text = text.drop_front(name.size());
    expanded += expand(found->second, macros);
  }
  return expanded += text;
}

std::string Prelude::surround(const Tokens &tokens, Edits &edits, const Dialect &dialect) const {
  // The compilers take the source's name from the first line marker, and GCC takes the working
  // directory from the second. The first is repeated after the prelude to leave the prelude's file.
  const llvm::ArrayRef<Stretch> marked = tokens.stretches().drop_front();
  unsigned start = 0;
  std::string mainMarker = "# 1 \"<stdin>\"\n";
  if (!marked.empty() && marked[0].firstToken == 1) {
    mainMarker = ("# " + llvm::Twine(marked[0].line) + " \"" + marked[0].file + "\"\n").str();
    start = marked[marked.size() > 1 && marked[1].file.ends_with("//") ? 1 : 0].begin;
  }
  const std::string ownMarker = "# 1 \"" + preludeFileName.str() + "\" 3";
  const Macros macros = commonMacros(tokens, dialect);

  std::string result = start == 0 ? mainMarker : tokens.text().take_front(start).str();
  result += ownMarker + expand(before, macros) + '\n' + mainMarker;
  edits.apply(start, result);
  if (after.empty())
    return result;
  result += '\n' + ownMarker;
  if (!dialect.forClang && tokens.text().contains("#pragma GCC target"))
    result += "\n#pragma GCC reset_options";
  return result += expand(after, macros) + '\n';
}

} // namespace heapwarden
