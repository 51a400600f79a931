#include "tool/report/symbols/wrappers.h"

#include "tool/report/model/names.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using llvm::StringRef;

namespace heapwarden::report {
namespace {

/// How far a wrapper reaches before and after the line of its call.
constexpr size_t maxTokensAround = 250;
constexpr int maxReleaseWrapperTokens = 100;

/// The tokens around a line, without directives. An index outside them reads as empty text.
class Code {
public:
  Code(const SourceFile &file, unsigned line) : line(line) {
    const llvm::ArrayRef<SourceToken> own = file.tokensOn(line), all = file.tokens();
    const size_t before = std::min<size_t>(own.begin() - all.begin(), maxTokensAround);
    llvm::copy_if(
        all.drop_front(own.begin() - all.begin() - before).take_front(before + maxTokensAround),
        std::back_inserter(tokens), [](const SourceToken &token) { return !token.inDirective; });
  }

  int size() const { return static_cast<int>(tokens.size()); }
  StringRef operator[](int at) const { return has(at) ? tokens[at].text : ""; }
  bool is(int at, std::initializer_list<StringRef> texts) const {
    return llvm::is_contained(texts, (*this)[at]);
  }
  bool isName(int at) const { return has(at) && tokens[at].isName; }
  bool isOnLine(int at) const { return has(at) && tokens[at].line == line; }

  /// The partner of the bracket at `at`, in the direction of `step`; outside if there is none.
  int partner(int at, int step) const {
    int depth = 0;
    for (; has(at); at += step)
      if ((depth += is(at, {"(", "[", "{"}) - is(at, {")", "]", "}"})) == 0)
        break;
    return at;
  }

  /// The `{` of the block that holds `at`, or -1.
  int enclosingBrace(int at) const {
    for (--at; at >= 0 && !is(at, {"{"}); --at)
      if (is(at, {"}"}))
        at = partner(at, -1);
    return std::max(at, -1);
  }

private:
  bool has(int at) const { return at >= 0 && at < size(); }

  std::vector<SourceToken> tokens;
  unsigned line;
};

struct Function {
  /// The opening of its parameters, and its braces.
  int parameters, open, close;
  /// Whether the token that it was found from stands in a loop.
  bool inLoop;
};

std::optional<Function> functionAround(const Code &code, int at) {
  bool inLoop = false;
  while ((at = code.enclosingBrace(at)) >= 0) {
    int last = at - 1;
    while (code.is(last, {"const", "noexcept", "override", "final"}))
      --last;
    const int open = code.is(last, {")"}) ? code.partner(last, -1) : at;
    inLoop |= code.is(open - 1, {"for", "while", "do"});
    if (open == at || code.is(open - 1, {"if", "for", "while", "switch", "catch"}))
      continue;
    const int close = code.partner(at, 1);
    return close < code.size() ? std::optional(Function{open, at, close, inLoop}) : std::nullopt;
  }
  return std::nullopt;
}

bool returnsNoPointer(const Code &code, const Function &function) {
  int name = function.parameters - 1;
  while (code.is(name - 1, {"::"}))
    name -= 2;
  return code.is(name - 1, {"void", "size_t", "ssize_t", "&"}) || isFundamental(code[name - 1]);
}

/// Skips `a.b->c::d<T>`, and gives its last name.
int skipName(const Code &code, int at, StringRef &name) {
  for (at += code.is(at, {"::"}); code.isName(at); ++at) {
    name = code[at++];
    for (int depth = 0; (depth > 0 || code.is(at, {"<"})) && !code.is(at, {";", ""}); ++at)
      depth += code.is(at, {"<"}) - code.is(at, {">"}) - 2 * code.is(at, {">>"});
    if (!code.is(at, {".", "->", "::"}))
      break;
  }
  return at;
}

/// Skips what only converts a pointer: casts, parentheses and smart pointers.
int skipConversions(const Code &code, int at) {
  for (;;) {
    StringRef name;
    const int after = skipName(code, at, name), close = code.partner(at, 1);
    if (code.is(at, {"("}) && !code.is(at + 1, {"*"}))
      at = code.is(close - 1, {"*"}) || code.isName(close + 1) ? close + 1 : at + 1;
    else if ((name.ends_with("_cast") || name.ends_with("_ptr")) && code.is(after, {"(", "{"}))
      at = after + 1;
    else
      return at;
  }
}

/// The name that the value at `at` calls, or `new`; empty if the value is no call.
StringRef calleeAt(const Code &code, int at) {
  at = skipConversions(code, at);
  if (code.is(at, {"("}))
    return code.is(code.partner(at, 1) + 1, {"("}) ? code[code.partner(at, 1) - 1] : "";
  StringRef name;
  const int after = skipName(code, at, name);
  return name == "new" || code.is(after, {"("}) ? name : "";
}

/// The one `=` or `return` that takes the result of the call on the line.
std::optional<int> findTaker(const Code &code, StringRef callee) {
  const bool isSpelled = llvm::any_of(
      llvm::seq(code.size()), [&](int at) { return code.isOnLine(at) && code[at] == callee; });
  std::optional<int> taker;
  for (int at : llvm::seq(code.size())) {
    if (!code.is(at, {"=", "return"}) || !(code.isOnLine(at) || code.isOnLine(at + 1)))
      continue;
    const StringRef called = calleeAt(code, at + 1);
    if (called.empty() || (isSpelled && called != callee))
      continue;
    if (taker)
      return std::nullopt;
    taker = at;
  }
  return taker;
}

bool isLocal(const Code &code, const Function &function, int use) {
  for (int at = function.open + 1; at <= use; ++at) {
    if (code.is(at, {"static", "extern", "thread_local"}))
      return false;
    const bool followsType = code.is(at - 1, {"*", "const", ">"})
                                 ? !code.is(at - 2, {";", "{", "}", ")", "(", "=", "!"})
                                 : code.isName(at - 1) && !code.is(at - 1, {"else", "return"});
    if (code[at] == code[use] && followsType)
      return true;
  }
  return false;
}

/// Whether the `return` at `at` follows a test of `variable` for null, or its release.
bool isFailureExit(const Code &code, int at, StringRef variable) {
  for (; at > 0 && !code.is(at, {"if"}); --at)
    if (code[at] == variable && !code.is(at + 1, {"->", "[", "."}) &&
        (code.is(at - 1, {"!", "==", "!=", "delete"}) || code.is(at + 1, {"==", "!=", "="}) ||
         code.is(at - 2, {"if"}) || (code.is(at + 1, {")"}) && code.is(at + 2, {";"}))))
      return true;
  return false;
}

bool isAlwaysReturned(const Code &code, const Function &function, int assignment) {
  const StringRef variable = code[assignment - 1];
  bool isReturned = false;
  for (int at = assignment + 1; at < function.close; ++at) {
    if (code.is(at, {"goto"}))
      return false;
    if (!code.is(at, {"return", "="}))
      continue;
    const int value = skipConversions(code, at + 1);
    const bool isBlock = code[value] == variable && !code.is(value + 1, {"->", "[", "."});
    if (code.is(at, {"="}) ? isBlock : !isBlock && !isFailureExit(code, at, variable))
      return false;
    isReturned |= isBlock;
  }
  return isReturned;
}

} // namespace

bool returnsBlock(const SourceFile &file, unsigned line, StringRef callee) {
  const Code code(file, line);
  const std::optional<int> taker = findTaker(code, callee);
  const std::optional<Function> function = taker ? functionAround(code, *taker) : std::nullopt;
  if (!taker || !function || returnsNoPointer(code, *function))
    return false;
  if (code.is(*taker, {"return"}))
    return true;
  const int variable = *taker - 1;
  const bool isStoredElsewhere =
      code.is(variable - 1, {".", "->"}) ||
      (code.is(variable - 1, {"*"}) && code.is(variable - 2, {";", "{", "}", ")", "("}));
  return code.isName(variable) && !isStoredElsewhere && !function->inLoop &&
         isLocal(code, *function, variable) && isAlwaysReturned(code, *function, *taker);
}

bool passesBlock(const SourceFile &file, unsigned line) {
  const Code code(file, line);
  for (int at : llvm::seq(code.size())) {
    if (!code.isOnLine(at) || !code.isName(at) || !code.is(at - 1, {"(", ","}) ||
        !code.is(at + 1, {")", ","}))
      continue;
    const std::optional<Function> function = functionAround(code, at);
    if (!function || function->close - function->open > maxReleaseWrapperTokens)
      continue;
    for (int parameter = function->parameters; parameter < function->open; ++parameter)
      if (code[parameter] == code[at] && code.is(parameter - 1, {"*"}) &&
          code.is(parameter - 2, {"void"}))
        return true;
  }
  return false;
}

void Wrappers::mark(Event &event, Role role) {
  // A container keeps its blocks, and hands none on.
  if (event.stack.empty() || (!event.container.empty() && !event.container.ends_with("_shared")))
    return;
  std::vector<Frame> &stack = event.stack;
  // A frame has a statement only if it is the user's, and its source is as it was built.
  for (size_t at = event.site() - stack.data();
       at + 1 < stack.size() && stack[at].statement != 0 && stack[at + 1].origin == Origin::User;
       ++at) {
    Frame &frame = stack[at];
    const StringRef callee = at == 0 ? event.form.rtrim("[]") : stem(stack[at - 1].function);
    auto [entry, isNew] = judged.try_emplace({frame.file, frame.line, callee});
    if (const SourceFile *file = isNew ? SourceFile::open(frame.file) : nullptr)
      entry->second = role == Allocated ? returnsBlock(*file, frame.line, callee)
                                        : passesBlock(*file, frame.line);
    if (!entry->second)
      return;
    frame.isWrapper = true;
  }
}

} // namespace heapwarden::report
