#include "tool/report/symbols/members.h"

#include "tool/report/model/names.h"
#include "tool/report/symbols/code.h"

using llvm::StringRef;

namespace heapwarden::report {
namespace {

/// The name that `callee` initializes in a constructor's list, as in `: data(new char[n])`.
StringRef initializedMember(const Code &code, StringRef callee) {
  llvm::SmallVector<StringRef, 1> names;
  for (int at : code.ownTokens())
    if (code.isName(at) && code.is(at - 1, {":", ","}) && code.is(at + 1, {"(", "{"}) &&
        code.calleeAt(at + 2) == callee)
      names.push_back(code[at]);
  return names.size() == 1 ? names.front() : "";
}

} // namespace

StringRef memberAssignedAt(const SourceFile &file, unsigned line, StringRef callee,
                           StringRef function) {
  const Code code(file, line);
  const auto ofOwnClass = [&](StringRef name) {
    const StringRef scope = scopeOf(function);
    return scope.empty() || name.empty() ? "" : intern((stem(scope) + "::" + name).str());
  };
  const std::optional<int> taker = code.findTaker(callee);
  if (!taker)
    return isSpecialMember(function) ? ofOwnClass(initializedMember(code, callee)) : "";
  const int name = *taker - 1;
  if (!code.is(*taker, {"="}) || !code.isName(name))
    return "";
  if (code.is(name - 1, {"->"}) && code.is(name - 2, {"this"}))
    return ofOwnClass(code[name]);
  if (code.is(name - 1, {"->"}) || (code.is(name - 1, {"."}) && code.is(name - 2, {")"})))
    return intern("->" + code[name].str());
  const std::optional<Function> around = code.functionAround(name);
  const bool isBare = code.is(name - 1, {";", "{", "}", ")", "else"});
  return around && isBare && !code.isLocal(*around, name) &&
                 !code.findParameter(*around, code[name])
             ? ofOwnClass(code[name])
             : "";
}

} // namespace heapwarden::report
