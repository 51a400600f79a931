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

bool assignsLocal(const Code &code, const Function &function, int at) {
  return !code.is(at - 2, {"->", "."}) && code.isLocal(function, at - 1);
}

/// In `begin = end = value`, the first `=` whose target is no local; otherwise the one at `at`.
int firstStoreInChain(const Code &code, const Function &function, int at) {
  int first = at;
  for (--at; code.isName(at) || code.is(at, {"=", "->", "."}); --at)
    if (code.is(at, {"="}) && !assignsLocal(code, function, at))
      first = at;
  return first;
}

/// The one `=` that later copies the local at `use` to anything but another local.
std::optional<int> onlyStoreOf(const Code &code, const Function &function, int use) {
  llvm::SmallVector<int, 1> stores;
  for (int at : llvm::seq(use + 2, function.close))
    if (code.is(at, {"="}) && !assignsLocal(code, function, at))
      if (const int value = code.skipConversions(at + 1);
          code[value] == code[use] && code.is(value + 1, {";", ")"}))
        stores.push_back(at);
  return stores.size() == 1 ? std::optional(stores.front()) : std::nullopt;
}

/// The structure that the parameter or local at `use` points to; empty for anything else.
StringRef structureAt(const Code &code, const Function &function, int use) {
  std::optional<int> declared = code.findLocal(function, use);
  if (!declared)
    declared = code.findParameter(function, code[use]);
  if (!declared || code.is(use - 1, {"->", "."}))
    return "";
  int type = *declared - 1;
  while (code.is(type, {"*", "const", "restrict"}))
    --type;
  return code.isName(type) ? code[type] : "";
}

StringRef memberOf(StringRef type, StringRef name) {
  return type.empty() || name.empty() ? "" : intern((type + "::" + name).str());
}

} // namespace

StringRef memberAssignedAt(const SourceFile &file, const Frame &frame, StringRef callee) {
  const Code code(file, frame.line);
  const StringRef ownClass = stem(scopeOf(frame.function));
  std::optional<int> store = code.findTaker(callee);
  if (!store)
    return isSpecialMember(frame.function) ? memberOf(ownClass, initializedMember(code, callee))
                                           : "";
  const std::optional<Function> function = code.functionAround(*store);
  if (!function || !code.is(*store, {"="}))
    return "";
  store = firstStoreInChain(code, *function, *store);
  if (assignsLocal(code, *function, *store))
    store = onlyStoreOf(code, *function, *store - 1);
  if (!store || !code.isName(*store - 1))
    return "";

  const int name = *store - 1;
  if (code.is(name - 1, {"->"}) && code.is(name - 2, {"this"}))
    return memberOf(ownClass, code[name]);
  if (code.is(name - 1, {"->"}) || (code.is(name - 1, {"."}) && code.is(name - 2, {")"}))) {
    // In C++, the pointer's class may have the member from a base.
    const StringRef type = frame.file.ends_with(".c") ? structureAt(code, *function, name - 2) : "";
    return type.empty() ? intern("->" + code[name].str()) : memberOf(type, code[name]);
  }
  const bool isOwn = code.is(name - 1, {";", "{", "}", ")", "else", "="}) &&
                     !code.findLocal(*function, name) && !code.findParameter(*function, code[name]);
  return isOwn ? memberOf(ownClass, code[name]) : "";
}

} // namespace heapwarden::report
