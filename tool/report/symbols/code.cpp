#include "tool/report/symbols/code.h"

using llvm::StringRef;

namespace heapwarden::report {
namespace {

/// How far a function may reach before and after the line.
constexpr size_t maxTokensAround = 2000;
constexpr size_t maxOwnTokens = 250;

} // namespace

Code::Code(const SourceFile &file, unsigned line) : file(file) {
  const llvm::ArrayRef<SourceToken> all = file.code();
  const auto own = std::ranges::equal_range(all, line, {}, &SourceToken::line);
  const size_t first = own.begin() - all.begin(), before = std::min(first, maxTokensAround);
  tokens = all.drop_front(first - before).take_front(before + maxTokensAround);
  firstOwn = static_cast<int>(before);
  endOfOwn = static_cast<int>(before + std::min(own.size(), maxOwnTokens));
}

int Code::partner(int at, int step) const {
  int depth = 0;
  for (; has(at); at += step)
    if ((depth += is(at, {"(", "[", "{"}) - is(at, {")", "]", "}"})) == 0)
      break;
  return at;
}

/// The `{` of the block that holds `at`, or -1.
int Code::enclosingBrace(int at) const {
  for (--at; at >= 0 && !is(at, {"{"}); --at)
    if (is(at, {"}"}))
      at = partner(at, -1);
  return std::max(at, -1);
}

std::optional<Function> Code::functionAround(int at) const {
  bool inLoop = false;
  while ((at = enclosingBrace(at)) >= 0) {
    int last = at - 1;
    while (is(last, {"const", "noexcept", "override", "final"}))
      --last;
    const int open = is(last, {")"}) ? partner(last, -1) : at;
    inLoop |= is(open - 1, {"for", "while", "do"});
    if (open == at || is(open - 1, {"if", "for", "while", "switch", "catch"}))
      continue;
    const int close = partner(at, 1);
    return has(close) ? std::optional(Function{open, at, close, inLoop}) : std::nullopt;
  }
  return std::nullopt;
}

bool Code::isLocal(const Function &function, int use) const {
  const std::optional<int> declared = findLocal(function, use);
  for (int at = declared.value_or(-1); has(at) && !is(at, {";", "{"}); --at)
    if (is(at, {"static", "extern", "thread_local"}))
      return false;
  return declared.has_value();
}

std::optional<int> Code::findLocal(const Function &function, int use) const {
  for (int at = function.open + 1; at <= use; ++at) {
    const bool followsType = is(at - 1, {"*", "const", ">"})
                                 ? !is(at - 2, {";", "{", "}", ")", "(", "=", "!"})
                                 : isName(at - 1) && !is(at - 1, {"else", "return", "delete"});
    if ((*this)[at] == (*this)[use] && followsType)
      return at;
  }
  return std::nullopt;
}

std::optional<int> Code::findParameter(const Function &function, StringRef name) const {
  for (int at = function.parameters; at < function.open; ++at)
    if ((*this)[at] == name && is(at + 1, {",", ")", "="}))
      return at;
  return std::nullopt;
}

/// Skips `a.b->c::d<T>`, and gives its last name.
int Code::skipName(int at, StringRef &name) const {
  for (at += is(at, {"::"}); isName(at); ++at) {
    name = (*this)[at++];
    for (int depth = 0; (depth > 0 || is(at, {"<"})) && !is(at, {";", ""}); ++at)
      depth += is(at, {"<"}) - is(at, {">"}) - 2 * is(at, {">>"});
    if (!is(at, {".", "->", "::"}))
      break;
  }
  return at;
}

int Code::skipConversions(int at) const {
  for (;;) {
    StringRef name;
    const int after = skipName(at, name), close = partner(at, 1);
    if (is(at, {"("}) && !is(at + 1, {"*"}))
      at = is(close - 1, {"*"}) || isName(close + 1) ? close + 1 : at + 1;
    else if (is(after, {"(", "{"}) && (name.ends_with("_cast") || name.ends_with("_ptr") ||
                                       name == "move" || file.declaresAlias(name)))
      at = after + 1;
    else
      return at;
  }
}

StringRef Code::calleeAt(int at) const {
  at = skipConversions(at);
  if (is(at, {"("}))
    return is(partner(at, 1) + 1, {"("}) ? (*this)[partner(at, 1) - 1] : "";
  StringRef name;
  const int after = skipName(at, name);
  return name == "new" || is(after, {"("}) ? name : "";
}

std::optional<int> Code::findTaker(StringRef callee) const {
  const bool isSpelled = llvm::any_of(ownTokens(), [&](int at) { return (*this)[at] == callee; });
  std::optional<int> taker;
  // The value may start on the line after its taker.
  for (int at = firstOwn - 1; at < endOfOwn; ++at) {
    const StringRef called = is(at, {"=", "return"}) ? calleeAt(at + 1) : "";
    if (called.empty() || (isSpelled && called != callee))
      continue;
    if (taker)
      return std::nullopt;
    taker = at;
  }
  return taker;
}

} // namespace heapwarden::report
