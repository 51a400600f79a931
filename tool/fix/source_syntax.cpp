#include "tool/fix/source_syntax.h"

#include "llvm/ADT/STLExtras.h"

using llvm::StringRef;
using namespace heapwarden::report;

namespace heapwarden::fix {
namespace {

bool isOneOf(StringRef text, std::initializer_list<StringRef> texts) {
  return llvm::is_contained(texts, text);
}

/// The `#include` lines outside braces that are in force at `token`, by their `#`.
std::vector<const SourceToken *> includesBefore(const SourceFile &file, const SourceToken &token) {
  std::vector<const SourceToken *> includes;
  std::vector<size_t> branches;
  int braces = 0;
  for (const SourceToken &each : Tokens(file.tokens().begin(), &token)) {
    if (!each.inDirective)
      braces += (each.text == "{") - (each.text == "}");
    if (!each.inDirective || each.text != "#")
      continue;
    const StringRef directive = (&each + 1)->text;
    if (directive == "include" && braces == 0)
      includes.push_back(&each);
    if (directive.starts_with("if"))
      branches.push_back(includes.size());
    if (!branches.empty() && (directive.starts_with("el") || directive == "endif"))
      includes.resize(branches.back());
    if (!branches.empty() && directive == "endif")
      branches.pop_back();
  }
  return includes;
}

} // namespace

Tokens tokensFrom(const SourceFile &file, const SourceToken &token) {
  return {&token, file.tokens().end()};
}

StringRef textBefore(const SourceFile &file, const SourceToken &token) {
  return &token == file.tokens().begin() ? "" : (&token - 1)->text;
}

StringRef textOf(Tokens tokens) {
  const char *start = tokens.front().text.begin();
  return {start, static_cast<size_t>(tokens.back().text.end() - start)};
}

bool startsWith(Tokens tokens, std::initializer_list<StringRef> texts) {
  return std::ranges::equal(tokens.take_front(texts.size()), texts, {}, &SourceToken::text);
}

bool containsTokens(const SourceFile &file, std::initializer_list<StringRef> texts) {
  const Tokens tokens = file.tokens();
  return !std::ranges::search(tokens, texts, {}, &SourceToken::text).empty();
}

Tokens bracketed(Tokens tokens) {
  int depth = 0;
  for (auto [index, token] : llvm::enumerate(tokens)) {
    depth += isOneOf(token.text, {"(", "[", "{"}) - isOneOf(token.text, {")", "]", "}"});
    if (depth <= 0)
      return tokens.take_front(index == 0 ? 0 : index + 1);
  }
  return {};
}

Tokens simpleOperand(Tokens tokens) {
  for (Tokens rest = tokens; !rest.empty() && !rest.front().inDirective;) {
    const SourceToken &token = rest.front();
    if (token.text == ";")
      return tokens.drop_back(rest.size());
    const size_t length = isOneOf(token.text, {"(", "["})
                              ? bracketed(rest).size()
                              : token.isName || isOneOf(token.text, {".", "->", "::", "*"});
    if (length == 0)
      break;
    rest = rest.drop_front(length);
  }
  return {};
}

std::optional<std::string> declaredPointee(const SourceFile &file, StringRef name) {
  const Tokens tokens = file.tokens();
  std::optional<std::string> pointee;
  for (size_t star = 1; star < tokens.size(); ++star) {
    if (!startsWith(tokens.drop_front(star), {"*", name}) &&
        !startsWith(tokens.drop_front(star), {"*", "const", name}))
      continue;
    std::string type;
    for (const SourceToken &token : llvm::reverse(tokens.take_front(star))) {
      if (token.inDirective || !(token.isName || token.text == "::") ||
          isOneOf(token.text, {"static", "extern", "mutable", "struct", "return", "else"}))
        break;
      const bool needsSpace = token.isName && !type.empty() && !type.starts_with("::");
      type.insert(0, token.text.str() + (needsSpace ? " " : ""));
    }
    if (type.empty() && !isOneOf(tokens[star - 1].text, {">", "*"}))
      continue;
    if (type.empty() || StringRef(type).ends_with("auto") || pointee.value_or(type) != type)
      return std::nullopt;
    pointee = type;
  }
  return pointee;
}

bool definesClassBefore(const SourceFile &file, StringRef name, const SourceToken &token) {
  return llvm::any_of(Tokens(file.tokens().begin(), &token), [&](const SourceToken &each) {
    return each.text == name && isOneOf(textBefore(file, each), {"struct", "class", "union"}) &&
           isOneOf((&each + 1)->text, {"{", ":", "final"});
  });
}

StringRef spellFree(const SourceFile &file, const SourceToken &token, SourceEdits &edits) {
  const std::vector<const SourceToken *> includes = includesBefore(file, token);
  const auto has = [&](StringRef header) {
    return llvm::any_of(
        includes, [&](const SourceToken *hash) { return file.line(hash->line).contains(header); });
  };
  if (has("<cstdlib>"))
    return "std::free";
  if (has("<stdlib.h>"))
    return "::free";
  const StringRef neighbour = file.line(includes.empty() ? 1 : includes.back()->line);
  const StringRef lineEnd = neighbour.ends_with("\r\n") ? "\r\n" : "\n";
  // The new line goes before the last include, unless that is the first, which may be precompiled.
  size_t offset = file.offsetOf(neighbour) + (includes.size() == 1 ? neighbour.size() : 0);
  if (offset == 0 && file.text().starts_with("\xEF\xBB\xBF"))
    offset = 3;
  edits.insert({offset, 0, ("#include <cstdlib>" + lineEnd).str()});
  return "std::free";
}

} // namespace heapwarden::fix
