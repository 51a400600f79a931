#include "tool/report/model/names.h"

#include "tool/report/model/finding.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"

#include <memory>

// LLVM's include folder may hold libc++abi's <cxxabi.h>, which conflicts with libstdc++.
extern "C" char *__cxa_demangle(const char *name, char *buffer, size_t *length, int *status);

using llvm::StringRef;

namespace heapwarden::report {
namespace {

constexpr size_t npos = StringRef::npos;
/// Longer names are left as they are, which bounds the time spent on one.
constexpr size_t maxNameBytes = 16384;

bool isNameCharacter(char c) { return llvm::isAlnum(c) || c == '_' || c == '$' || c < 0; }
bool opens(char c) { return c == '<' || c == '(' || c == '[' || c == '{'; }
bool closes(char c) { return c == '>' || c == ')' || c == ']' || c == '}'; }

/// The first of `stops` outside brackets, or the bracket that closes an enclosing pair.
size_t findOutsideBrackets(StringRef text, size_t at, StringRef stops) {
  for (unsigned depth = 0; at < text.size(); ++at) {
    if (depth == 0 && (stops.contains(text[at]) || closes(text[at])))
      return at;
    depth += opens(text[at]) - closes(text[at]);
  }
  return text.size();
}

/// Replaces `from` wherever it is not part of a longer name.
void replaceWords(std::string &text, StringRef from, StringRef to) {
  for (size_t at = 0; (at = text.find(from, at)) != npos;) {
    const size_t end = at + from.size();
    if ((at > 0 && isNameCharacter(from.front()) && isNameCharacter(text[at - 1])) ||
        (isNameCharacter(from.back()) && isNameCharacter(text[end]))) {
      ++at;
      continue;
    }
    text.replace(at, from.size(), to);
    at += to.empty() ? 0 : 1;
  }
}

void eraseDefaultArguments(std::string &text) {
  for (StringRef start : {", std::allocator<", ", std::char_traits<", ", std::default_delete<",
                          ", std::less<", ", std::equal_to<", ", std::hash<"})
    for (size_t at = 0; (at = text.find(start, at)) != npos;) {
      const size_t end = findOutsideBrackets(text, at + 1, ",");
      if (text[end] == '>')
        text.erase(at, end - at);
      else
        ++at;
    }
}

std::string simplify(StringRef name) {
  // GCC's clones read `f(int) (.constprop.0)` in C++, and `f.constprop.0` in C.
  name = name.substr(0, std::min(name.find(" (."), name.find(" [clone ")));
  if (const StringRef plain = name.take_while(isNameCharacter);
      !plain.empty() && name.substr(plain.size()).starts_with("."))
    name = plain;
  std::string text = name.str();
  for (size_t at = 0; (at = text.find("[abi:", at)) != npos;)
    text.erase(at, findOutsideBrackets(text, at + 1, "") + 1 - at);
  static constexpr std::pair<llvm::StringLiteral, llvm::StringLiteral> spellings[] = {
      {"__cxx11::", ""},
      {"__1::", ""},
      {"{anonymous}::", ""},
      {"(anonymous namespace)::", ""},
      {"> >", ">>"},
      {"long long unsigned int", "unsigned long long"},
      {"long unsigned int", "unsigned long"},
      {"short unsigned int", "unsigned short"},
      {"__int128 unsigned", "unsigned __int128"},
      {"long int", "long"},
      {"short int", "short"},
      {" *", "*"},
      {" &", "&"},
      {" [", "["}};
  for (auto [from, to] : spellings)
    replaceWords(text, from, to);
  eraseDefaultArguments(text);
  replaceWords(text, "std::basic_string<char>", "std::string");
  replaceWords(text, "std::basic_string<wchar_t>", "std::wstring");
  replaceWords(text, "std::basic_string_view<char>", "std::string_view");
  return text;
}

/// The length of the operator's name that starts `text`; 0 if it starts with something else.
size_t operatorLength(StringRef text) {
  StringRef rest = text;
  if (!rest.consume_front("operator") || rest.empty() || isNameCharacter(rest.front()))
    return 0;
  if (rest.starts_with(" "))
    rest = rest.drop_until([](char c) { return c == '(' || c == '<'; });
  else if (!rest.consume_front("()") && !rest.consume_front("[]"))
    rest = rest.ltrim("<>=!+-*/%&|^~,");
  return text.size() - rest.size();
}

struct NameParts {
  StringRef qualified, last;
};

NameParts splitName(StringRef text) {
  size_t start = 0, last = 0, at = 0;
  while (at < text.size()) {
    const StringRef rest = text.substr(at);
    if (const size_t length = at == last ? operatorLength(rest) : 0) {
      const StringRef name = rest.take_front(length);
      if (!rest.contains("::operator()") && !rest.contains(")::") && !rest.contains("const::"))
        return {text.slice(start, at + length), name};
      at += length;
    } else if (rest.starts_with("::")) {
      last = at += 2;
    } else if (opens(rest.front())) {
      const size_t end = findOutsideBrackets(text, at + 1, "") + 1;
      StringRef after = text.substr(end);
      after.consume_front(" const");
      // Parentheses before `::` belong to the function that holds a local class or a lambda.
      if (rest.front() == '(' && at > last && !after.starts_with("::") &&
          text.slice(last, at) != "decltype")
        break;
      at = rest.front() == '(' ? text.size() - after.size() : end;
    } else if (rest.front() == ' ' && rest.size() > 1) {
      start = last = ++at;
    } else {
      ++at;
    }
  }
  const StringRef name = text.slice(last, at);
  return {text.slice(start, at), name.take_front(name.find_first_of("<[", 1)).rtrim()};
}

StringRef findStem(StringRef name) {
  name = readable(name);
  if (name.starts_with("__static_initialization_and_destruction") ||
      name.starts_with("__cxx_global_var_init") || name.starts_with("_GLOBAL__sub_I"))
    return staticInitializer;
  const StringRef last = splitName(name).last;
  // Each compiler has its own names for lambdas and unnamed classes.
  const bool isUnnamed = !last.empty() && (opens(last[0]) || last[0] == '$' || last[0] == '\'');
  return isUnnamed ? StringRef(unnamed) : last;
}

using Memo = llvm::DenseMap<StringRef, StringRef>;

template <class Compute> StringRef remember(Memo &memo, StringRef name, Compute compute) {
  if (name.empty() || name.size() > maxNameBytes)
    return name;
  if (auto found = memo.find(name); found != memo.end())
    return found->second;
  const StringRef result = intern(compute(name));
  return memo[intern(name)] = result;
}

} // namespace

StringRef demangled(StringRef symbol) {
  static Memo memo;
  return remember(memo, symbol, [](StringRef name) {
    std::string text = llvm::demangle(name);
    if (!text.starts_with("_Z"))
      return text;
    // LLVM's demangler rejects some of GCC's names, that of std::make_shared among them.
    const std::unique_ptr<char, void (*)(void *)> other(
        __cxa_demangle(text.c_str(), nullptr, nullptr, nullptr), std::free);
    return other ? other.get() : text;
  });
}

StringRef readable(StringRef name) {
  static Memo memo;
  return remember(memo, name, simplify);
}

StringRef variableName(StringRef name, bool isLocal) {
  if (name.starts_with("_Z"))
    return readable(demangled(name));
  if (name.empty() || !isNameCharacter(name.front()) || name.contains(".tmp"))
    return name;
  // Clang names an inlined local `line.i`, and a static one in C `function.line`; GCC says
  // `line.0`.
  const auto [first, rest] = name.split('.');
  return isLocal || rest.empty() || llvm::isDigit(rest.front()) ? first : rest.split('.').first;
}

bool isStandIn(StringRef variable) {
  return variable.empty() || variable.contains('.') || variable.starts_with("<");
}

StringRef qualifiedName(StringRef function) {
  static Memo memo;
  return remember(memo, function,
                  [](StringRef name) { return splitName(readable(name)).qualified; });
}

StringRef stem(StringRef name) {
  static Memo memo;
  return remember(memo, name, findStem);
}

std::string withoutTemplateArguments(StringRef name) {
  std::string text;
  for (size_t open = 0;
       (open = name.find('<')) != npos && !name.take_front(open).ends_with("operator");) {
    text.append(name.take_front(open)).append("<...>");
    name = name.substr(findOutsideBrackets(name, open + 1, "") + 1);
  }
  return text.append(name);
}

StringRef scopeOf(StringRef function) {
  const StringRef qualified = qualifiedName(function);
  const size_t end = qualified.rfind(("::" + stem(function)).str());
  return end == npos ? "" : qualified.take_front(end);
}

bool isSpecialMember(StringRef function) {
  const StringRef name = stem(function);
  // GCC's line tables may give the last two to those of a class without linkage.
  return name.starts_with("~") || name.starts_with("__ct") || name.starts_with("__dt") ||
         (!name.empty() && stem(scopeOf(function)) == name);
}

std::vector<StringRef> wordsIn(StringRef line) {
  std::vector<StringRef> words;
  while (!(line = line.drop_until(isNameCharacter)).empty())
    line = line.drop_front(words.emplace_back(line.take_while(isNameCharacter)).size());
  return words;
}

std::optional<size_t> findOnce(StringRef line, StringRef word) {
  const auto isNamePart = [&](size_t at) { return at < line.size() && isNameCharacter(line[at]); };
  std::optional<size_t> found;
  for (size_t at = 0; !word.empty() && (at = line.find(word, at)) != StringRef::npos; ++at)
    if (!isNamePart(at - 1) && !isNamePart(at + word.size())) {
      if (found)
        return std::nullopt;
      found = at;
    }
  return found;
}

bool isFundamental(StringRef type) {
  return llvm::all_of(llvm::split(type, ' '), [](StringRef word) {
    return llvm::is_contained<StringRef, StringRef>(
        {"const", "signed", "unsigned", "char", "wchar_t", "char8_t", "char16_t", "char32_t",
         "short", "int", "long", "float", "double", "bool"},
        word);
  });
}

StringRef templateArgument(StringRef name, unsigned index) {
  size_t before = name.find('<');
  for (; before < name.size() && index > 0; --index)
    before = findOutsideBrackets(name, before + 1, ",");
  if (before >= name.size() || closes(name[before]))
    return "";
  return name.slice(before + 1, findOutsideBrackets(name, before + 1, ",")).trim();
}

} // namespace heapwarden::report
