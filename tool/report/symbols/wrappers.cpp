#include "tool/report/symbols/wrappers.h"

#include "tool/report/model/names.h"
#include "tool/report/symbols/code.h"

using llvm::StringRef;

namespace heapwarden::report {
namespace {

constexpr int maxReleaseWrapperTokens = 100;

/// The last token of the function's return type.
int endOfReturnType(const Code &code, const Function &function) {
  int name = function.parameters - 1;
  while (code.is(name - 1, {"::"}))
    name -= 2;
  return name - 1;
}

bool returnsNoPointer(const Code &code, const Function &function) {
  const int last = endOfReturnType(code, function);
  return code.is(last, {"void", "size_t", "ssize_t", "&"}) || isFundamental(code[last]);
}

bool returnsUntypedBlock(const Code &code, const Function &function) {
  const int last = endOfReturnType(code, function);
  return code.is(last, {"*"}) && code.is(last - 1, {"void"});
}

/// Whether the `=` at `at` is that of `*parameter = ...`.
bool storesThroughParameter(const Code &code, const Function &function, int at) {
  const std::optional<int> parameter = code.findParameter(function, code[at - 1]);
  return parameter && code.is(*parameter - 1, {"*"}) && code.is(at - 2, {"*"});
}

/// Follows the local that holds a new block to each way out of its function.
class LocalBlock {
public:
  LocalBlock(const Code &code, const Function &function, StringRef variable)
      : code(code), function(function), variable(variable) {}

  Handover handoverAfter(int start) const {
    Handover found = Handover::None;
    for (int at = start + 1; at < function.close; ++at) {
      if (code.is(at, {"="}) && isValueAt(at + 1)) {
        if (!storesThroughParameter(code, function, at))
          return Handover::None;
        if (isUnconditional(at - 2))
          return Handover::Parameter;
      } else if (code.is(at, {"goto"})) {
        if (!isFailureExit(at) && !isSettledAfterLabel(code[at + 1]))
          return Handover::None;
      } else if (code.is(at, {"return"}) && isValueAt(at + 1)) {
        found = Handover::Result;
        // Only jumps lead further, and each has been judged.
        if (isUnconditional(at))
          break;
      } else if (code.is(at, {"return"}) && !isFailureExit(at)) {
        return Handover::None;
      }
    }
    return returnsNoPointer(code, function) ? Handover::None : found;
  }

private:
  bool isWholeAt(int at) const {
    return code[at] == variable && !code.is(at + 1, {"->", "[", "."});
  }
  bool isValueAt(int at) const { return isWholeAt(code.skipConversions(at)); }

  /// Whether the statement that starts at `start` stands directly in the function's body.
  bool isUnconditional(int start) const {
    int at = function.open + 1;
    while (at < start)
      at = code.partner(at, 1) + 1;
    return at == start && code.is(start - 1, {";", "}", "{", ":"});
  }

  bool isReleaseAt(int at) const {
    return isWholeAt(at) &&
           (code.is(at - 1, {"delete", "]"}) ||
            (code.is(at - 1, {"(", ","}) && code.is(at + 1, {")"}) && code.is(at + 2, {";"})));
  }

  /// Whether the jump or `return` at `at` follows a test of the variable for null, or its release.
  bool isFailureExit(int at) const {
    for (; at > function.open && !code.is(at, {"if"}); --at)
      if (isReleaseAt(at) ||
          (isWholeAt(at) && (code.is(at - 1, {"!", "==", "!=", "&"}) ||
                             code.is(at + 1, {"==", "!=", "="}) || code.is(at - 2, {"if"}))))
        return true;
    return false;
  }

  /// Whether the code after a label releases or returns the block.
  bool isSettledAfterLabel(StringRef label) const {
    int at = function.open;
    while (at < function.close && !(code[at] == label && code.is(at + 1, {":"})))
      ++at;
    for (; at < function.close && !code.is(at, {"return"}); ++at)
      if (isReleaseAt(at))
        return true;
    return at < function.close && isValueAt(at + 1);
  }

  const Code &code;
  const Function &function;
  StringRef variable;
};

/// `use` is the local's name, where it gets the block, and `start` where that has happened.
Handover handoverOfLocal(const Code &code, int use, int start) {
  const std::optional<Function> function = code.functionAround(use);
  const bool isStoredElsewhere =
      code.is(use - 1, {".", "->", "="}) ||
      (code.is(use - 1, {"*"}) && code.is(use - 2, {";", "{", "}", ")", "("}));
  if (!function || !code.isName(use) || isStoredElsewhere)
    return Handover::None;
  // An allocator may try again in a loop, and keep the new block where it was given the old.
  const bool isAllocator = returnsUntypedBlock(code, *function);
  if ((function->inLoop && !isAllocator) ||
      !(code.isLocal(*function, use) || (isAllocator && code.findParameter(*function, code[use]))))
    return Handover::None;
  return LocalBlock(code, *function, code[use]).handoverAfter(start);
}

/// For a call such as `posix_memalign(&block, ...)`.
Handover handoverOfArgument(const Code &code) {
  const auto own = code.ownTokens();
  const auto address = llvm::find_if(own, [&](int at) {
    return code.is(at, {"&"}) && code.is(at - 1, {"(", ",", ")"}) && code.is(at + 2, {",", ")"});
  });
  if (address == own.end())
    return Handover::None;
  // Where the call's status is kept, the `return` that follows is for its failure.
  int start = *address;
  while (!code.is(start, {";", "{", "return", ""}))
    ++start;
  if (code.is(start, {";"}) && code.is(start + 1, {"if"}) && code.findTaker(""))
    for (start = code.partner(start + 2, 1) + 1; !code.is(start, {";", "{", ""});)
      ++start;
  return handoverOfLocal(code, *address + 1,
                         code.is(start, {"{"}) ? code.partner(start, 1) : start);
}

/// For `return checked(malloc(size))`, in a function whose result has no type.
bool returnsThroughCall(const Code &code) {
  return llvm::any_of(code.ownTokens(), [&](int at) {
    const auto function = code.is(at, {"return"}) ? code.functionAround(at) : std::nullopt;
    return function && returnsUntypedBlock(code, *function);
  });
}

} // namespace

Handover handoverAt(const SourceFile &file, unsigned line, StringRef callee, Handover fromCallee) {
  const Code code(file, line);
  if (fromCallee == Handover::Parameter)
    return handoverOfArgument(code);
  const std::optional<int> taker = code.findTaker(callee);
  if (!taker)
    return returnsThroughCall(code) ? Handover::Result : Handover::None;
  const std::optional<Function> function = code.functionAround(*taker);
  if (!function)
    return Handover::None;
  if (code.is(*taker, {"return"}))
    return returnsNoPointer(code, *function) ? Handover::None : Handover::Result;
  if (storesThroughParameter(code, *function, *taker))
    return function->inLoop ? Handover::None : Handover::Parameter;
  return handoverOfLocal(code, *taker - 1, *taker);
}

bool passesBlock(const SourceFile &file, unsigned line) {
  const Code code(file, line);
  return llvm::any_of(code.ownTokens(), [&](int at) {
    if (!code.isName(at) || !code.is(at - 1, {"(", ","}) || !code.is(at + 1, {")", ","}))
      return false;
    const std::optional<Function> function = code.functionAround(at);
    if (!function || function->close - function->open > maxReleaseWrapperTokens)
      return false;
    const std::optional<int> parameter = code.findParameter(*function, code[at]);
    return parameter && code.is(*parameter - 1, {"*"}) && code.is(*parameter - 2, {"void"});
  });
}

void Wrappers::mark(Event &event, Role role) {
  // A container keeps its blocks, and hands none on.
  if (event.stack.empty() || event.isInContainer())
    return;
  std::vector<Frame> &stack = event.stack;
  const size_t site = event.site() - stack.data();
  Handover handover = llvm::is_contained<StringRef, StringRef>(
                          {"posix_memalign", "asprintf", "vasprintf"}, event.calleeOf(stack[site]))
                          ? Handover::Parameter
                          : Handover::Result;
  // A frame has a statement only if it is the user's, and its source is as it was built.
  for (size_t at = site;
       at + 1 < stack.size() && stack[at].statement != 0 && stack[at + 1].origin == Origin::User;
       ++at) {
    Frame &frame = stack[at];
    const StringRef callee = event.calleeOf(frame);
    auto [entry, isNew] = judged.try_emplace({frame.file, frame.line, callee, role == Allocated});
    if (const SourceFile *file = isNew ? SourceFile::open(frame.file) : nullptr)
      entry->second = role == Allocated ? handoverAt(*file, frame.line, callee, handover)
                      : passesBlock(*file, frame.line) ? Handover::Parameter
                                                       : Handover::None;
    handover = entry->second;
    if (handover == Handover::None)
      return;
    frame.isWrapper = true;
  }
}

} // namespace heapwarden::report
