#include "tool/report/symbols/test_cases.h"

#include "tool/report/model/names.h"
#include "tool/support/test_bodies.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"

using llvm::ArrayRef;
using llvm::StringRef;

namespace heapwarden::report {
namespace {

/// The tokens from the nearest use of a macro, on or above the frame's line, that `opensTest`.
ArrayRef<SourceToken> headingAbove(const Frame &frame,
                                   llvm::function_ref<bool(ArrayRef<SourceToken>)> opensTest) {
  const SourceFile *file = SourceFile::open(frame.file);
  if (!file)
    return {};
  const ArrayRef<SourceToken> all = file->tokens();
  for (size_t at = file->tokensOn(frame.line).end() - all.begin(); at-- > 0;)
    if (all.size() - at > 4 && all[at + 1].text == "(" && opensTest(all.drop_front(at)))
      return all.drop_front(at);
  return {};
}

/// The class of `TEST(Suite, Name)` is `Suite_Name_Test`, and either name may hold `_` too.
StringRef googleTestAt(const Frame &frame, StringRef joined) {
  const ArrayRef<SourceToken> heading = headingAbove(frame, [&](ArrayRef<SourceToken> tokens) {
    return tokens[3].text == "," && (tokens[2].text + "_" + tokens[4].text).str() == joined;
  });
  std::string name = joined.str();
  if (const size_t part = heading.empty() ? joined.find('_') : heading[2].text.size();
      part < name.size())
    name[part] = '.';
  return intern(name);
}

/// Catch2 and doctest number their functions, so only the source has the title.
StringRef titleAt(const Frame &frame) {
  const ArrayRef<SourceToken> heading = headingAbove(frame, [](ArrayRef<SourceToken> tokens) {
    return tokens[0].isName &&
           (tokens[0].text.contains("TEST_CASE") || tokens[0].text.contains("SCENARIO"));
  });
  const auto isLiteral = [](const SourceToken &token) { return token.text.starts_with("\""); };
  std::string title;
  for (const SourceToken &literal :
       heading.take_until([](const SourceToken &each) { return each.text == "{"; })
           .drop_until(isLiteral)
           .take_while(isLiteral))
    for (size_t at = 1; at + 1 < literal.text.size(); ++at) {
      at += literal.text.substr(at).starts_with(R"(\")") ||
            literal.text.substr(at).starts_with(R"(\\)");
      title += literal.text[at];
    }
  return title.empty() ? ""
                       : intern((heading[0].text.contains("SCENARIO") ? "Scenario: " : "") + title);
}

StringRef testAt(const Frame &frame) {
  StringRef name = qualifiedName(frame.function);
  // A lambda in a test's body is named after the body.
  if (const size_t body = name.find("::" + googleTestBody.str()); body != StringRef::npos)
    if (StringRef joined = stem(name.take_front(body)); joined.consume_back("_Test"))
      return googleTestAt(frame, joined);
  // GoogleTest makes and destroys each test's fixture in a class of that test's own.
  if (StringRef joined = stem(scopeOf(frame.function));
      isSpecialMember(frame.function) && joined.consume_back("_Test"))
    return googleTestAt(frame, joined);
  return isNumberedTest(name) && frame.origin == Origin::User ? titleAt(frame) : "";
}

} // namespace

StringRef testCaseOf(const Event &event) {
  static llvm::DenseMap<std::tuple<StringRef, StringRef, unsigned>, StringRef> known;
  for (const Frame &frame : event.stack) {
    auto [entry, isNew] = known.try_emplace({frame.function, frame.file, frame.line});
    if (isNew)
      entry->second = testAt(frame);
    if (!entry->second.empty())
      return entry->second;
  }
  // All tests of a fixture share its set-up, and GoogleTest's filters name them so.
  for (auto [frame, caller] :
       llvm::zip(event.stack, ArrayRef(event.stack).drop_front(!event.stack.empty())))
    if (llvm::is_contained<StringRef, StringRef>(
            {"SetUp", "TearDown", "SetUpTestSuite", "SetUpTestCase"}, stem(frame.function)) &&
        qualifiedName(caller.function).starts_with("testing::"))
      return intern(stem(scopeOf(frame.function)).str() + ".*");
  return "";
}

} // namespace heapwarden::report
