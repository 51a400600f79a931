#include "tool/fix/fixes.h"

#include "tool/fix/source_syntax.h"
#include "tool/report/model/names.h"
#include "tool/report/output/wording.h"
#include "tool/support/files.h"
#include "tool/support/plain_text.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using llvm::Error;
using llvm::Expected;
using llvm::StringRef;
using namespace heapwarden::report;

namespace heapwarden::fix {
namespace {

bool isUsable(const std::optional<Event> &event) {
  return event && event->place() && !event->form.empty();
}

/// The file of an event, as it was when the program was built.
Expected<Fix> openUnchanged(const Event &event) {
  const StringRef path = event.place()->file;
  const std::string name = quoted(relativeTo(currentFolder(), path));
  const SourceFile *file = SourceFile::open(path);
  if (!file)
    return failure("cannot read " + name);
  if (event.fileDigest.empty())
    return failure("the report has no digest of " + name + ", which may have changed");
  if (event.changedSinceBuild || file->digest() != event.fileDigest)
    return failure(name + " has changed since the build");
  return Fix{path, file, {}};
}

SourceEdit replace(const SourceFile &file, Tokens tokens, const llvm::Twine &text) {
  return {file.offsetOf(textOf(tokens)), textOf(tokens).size(), text.str()};
}

StringRef withoutConst(StringRef type) {
  type.consume_front("const ");
  type.consume_back(" const");
  return type;
}

bool looksLikeMacro(Tokens tokens) {
  const StringRef name = tokens.front().text;
  return tokens.front().isName && name.size() > 2 && name == name.upper() &&
         startsWith(tokens.drop_front(), {"("});
}

/// The tokens that spell `form` at the start of `tokens`: `delete`, `delete [ ]` or `free`.
Tokens spelling(const SourceFile &file, Tokens tokens, StringRef form) {
  if (llvm::is_contained({"operator", "=", ".", "->"}, textBefore(file, tokens.front())))
    return {};
  if (startsWith(tokens, {"delete", "[", "]"}))
    return tokens.take_front(form == "delete[]" ? 3 : 0);
  return tokens.take_front(tokens.front().text == form ? 1 : 0);
}

Expected<Tokens> findRelease(const SourceFile &file, const Event &release) {
  std::vector<Tokens> found;
  bool hasMacro = false, inOperand = false;
  for (const SourceToken &token : file.tokensOn(release.place()->line)) {
    const Tokens rest = tokensFrom(file, token);
    const Tokens spelled = spelling(file, rest, release.form);
    if (!spelled.empty())
      found.push_back(spelled);
    inOperand = !spelled.empty() || (inOperand && token.text != ";");
    hasMacro |= token.inDirective || (looksLikeMacro(rest) && !inOperand);
  }
  if (found.empty() || hasMacro)
    return failure("the release sits in a macro, which other lines may share");
  if (found.size() > 1)
    return failure("the line has more than one " + quoted(release.form));
  return found.front();
}

/// Whether the allocation reads `new char(n)`, where `new char[n]` was probably meant.
bool confusesBrackets(const Event &made) {
  const SourceFile *file = SourceFile::open(made.place()->file);
  if (made.form != "new" || !(isFundamental(made.type) || made.type.ends_with("*")))
    return false;
  if (!file || !made.direct)
    return true;
  const Tokens line = file->tokensOn(made.place()->line);
  const auto *keyword = llvm::find_if(line, [](const auto &token) { return token.text == "new"; });
  if (keyword == line.end())
    return true;
  Tokens rest = tokensFrom(*file, *keyword).drop_front();
  rest = rest.drop_front(bracketed(rest).size()).drop_while([](const SourceToken &token) {
    return token.isName || token.text == "::" || token.text == "*";
  });
  return startsWith(rest, {"("}) && bracketed(rest).size() > 2;
}

Error switchDelete(Fix &fix, Tokens keyword, const Event &made, const Event &release) {
  if (!made.type.empty() && made.type != release.type)
    return failure(quoted(made.type) + " is also released as another type, " +
                   quoted(release.type));
  const bool needsSpace = keyword.end() != fix.file->tokens().end() &&
                          keyword.back().text.end() == keyword.end()->text.begin() &&
                          keyword.end()->isName;
  fix.edits.insert(replace(*fix.file, keyword, releaseFor(made.form) + (needsSpace ? " " : "")));
  return Error::success();
}

/// Takes in a `::` or `std::` before a call or keyword.
Tokens withQualifier(const SourceFile &file, Tokens tokens) {
  for (StringRef qualifier : {"::", "std"}) {
    if (textBefore(file, tokens.front()) != qualifier)
      break;
    tokens = Tokens(tokens.begin() - 1, tokens.end());
  }
  return tokens;
}

Error deleteToFree(Fix &fix, Tokens keyword, const Event &release) {
  const SourceFile &file = *fix.file;
  if (release.hasDestructor)
    return failure("'free' would skip the destructor of " + quoted(release.type) +
                   "; allocate with 'new' instead");
  const Tokens operand = simpleOperand(tokensFrom(file, keyword.back()).drop_front());
  if (operand.empty())
    return failure("the operand is not a plain expression");
  const Tokens inner = operand.size() > 2 && bracketed(operand).size() == operand.size()
                           ? operand.drop_front().drop_back()
                           : operand;
  std::string argument = textOf(inner).str();
  // `delete` takes a pointer to const, and `free` does not.
  const std::optional<std::string> pointee = declaredPointee(file, inner.back().text);
  const bool canNameType = pointee
                               ? withoutConst(*pointee) == release.type
                               : isFundamental(release.type) && !containsTokens(file, {"template"});
  if (!canNameType)
    argument = "const_cast<void *>(static_cast<const void *>(" + argument + "))";
  else if (pointee != release.type)
    argument = "const_cast<" + release.type.str() + " *>(" + argument + ")";
  const StringRef function = spellFree(file, keyword.front(), fix.edits);
  fix.edits.insert(replace(file, Tokens(withQualifier(file, keyword).begin(), operand.end()),
                           function + "(" + argument + ")"));
  return Error::success();
}

Error freeToDelete(Fix &fix, Tokens name, const Event &made) {
  const SourceFile &file = *fix.file;
  const Tokens call = simpleOperand(tokensFrom(file, name.front()));
  if (call.size() < 4 || bracketed(call.drop_front()).size() != call.size() - 1)
    return failure("the call is not a plain statement");
  const Tokens operand = call.drop_front(2).drop_back();

  if (fix.path.ends_with(".c") || (fix.path.ends_with(".h") && !containsTokens(file, {"::"})))
    return failure("the release is in C code; allocate with 'malloc' instead");
  if (made.hasDestructor && (containsTokens(file, {"->", "~"}) || containsTokens(file, {".", "~"})))
    return failure("the file calls a destructor by hand, which 'delete' might run again");
  const bool isComplete =
      isFundamental(made.type) || definesClassBefore(file, made.type, name.front());
  const std::string pointee = declaredPointee(file, operand.back().text).value_or("");
  const bool isPlain = llvm::all_of(operand, [](const SourceToken &token) {
    return token.isName || token.text == "." || token.text == "->";
  });
  if (!isComplete || !isPlain || (pointee != made.type && pointee != "void"))
    return failure("the pointer is not plainly to a complete " +
                   (made.type.empty() ? "type" : quoted(made.type)) + " here");
  std::string argument = textOf(operand).str();
  if (pointee == "void")
    argument = "static_cast<" + made.type.str() + " *>(" + argument + ")";
  fix.edits.insert(
      replace(file, withQualifier(file, call), releaseFor(made.form) + " " + argument));
  return Error::success();
}

/// Whether a `unique_ptr` is only ever used in ways that its array form allows too.
bool suitsArrayForm(const SourceFile &file, const SourceToken &name) {
  int depth = 0;
  for (const SourceToken &token : tokensFrom(file, name).drop_front()) {
    depth += (token.text == "{") - (token.text == "}");
    if (depth < 0)
      return true;
    const Tokens rest = tokensFrom(file, token).drop_front();
    if (token.text == name.text && !startsWith(rest, {".", "get", "(", ")"}) &&
        !startsWith(rest, {".", "reset", "(", ")"}) && textBefore(file, token) != "!" &&
        !startsWith(tokensFrom(file, token), {name.text, "==", "nullptr"}) &&
        !(textBefore(file, *(&token - 1)) == "if" && startsWith(rest, {")"})))
      return false;
  }
  return false;
}

/// Turns a local `unique_ptr<T> name(new T[n])` into `unique_ptr<T[]>`.
Expected<Fix> fixUniquePointer(const Event &made, const Event &release) {
  Expected<Fix> fix = openUnchanged(made);
  if (!fix)
    return fix;
  const SourceFile &file = *fix->file;
  const Tokens line = file.tokensOn(made.place()->line);
  const auto is = [](StringRef text) {
    return [text](const SourceToken &token) { return token.text == text; };
  };
  const Tokens type = line.drop_until(is("unique_ptr")).take_until(is("new"));
  const bool isLocal = made.place()->function == release.place()->function;
  // That leaves `unique_ptr < T > name (`.
  if (!isLocal || llvm::count_if(line, is("new")) != 1 || type.size() < 6 ||
      type.end() == line.end() || llvm::any_of(type, is(",")) || type.end()[-3].text != ">" ||
      !type.end()[-2].isName || !suitsArrayForm(file, type.end()[-2]))
    return failure("the 'std::unique_ptr' is not a local variable of plain use");
  fix->edits.insert({file.offsetOf(type.end()[-3].text), 0, "[]"});
  return fix;
}

} // namespace

FixPlanner::FixPlanner(const std::vector<Finding> &findings) {
  for (const Finding &finding : findings)
    if (const std::optional<Event> &release = finding.events[Released];
        !finding.isAccess() && isUsable(release) && isUsable(finding.events[Allocated]))
      atSite[{release->place()->file, release->place()->line}].push_back(&finding);
}

Expected<Fix> FixPlanner::plan(const Finding &finding) const {
  if (!isUsable(finding.events[Allocated]) || !isUsable(finding.events[Released]))
    return failure("the report lacks the allocation or the release");
  const Event &made = *finding.events[Allocated], &release = *finding.events[Released];
  const StringRef right = releaseFor(made.form);
  if (release.form.starts_with("realloc"))
    return failure("no form of 'realloc' suits " + quoted(made.form));
  if (const StringRef pointer = smartPointerOf(release); !pointer.empty()) {
    if (pointer == "std::unique_ptr" && right == "delete[]" && made.direct)
      return fixUniquePointer(made, release);
    return failure("a " + quoted(pointer) +
                   " makes the release, and its type is not plain to change");
  }
  if (!release.direct)
    return failure("the release is in code that was not rewritten, or in a system header");

  for (const Finding *other : atSite.find({release.place()->file, release.place()->line})->second) {
    const Event &otherMade = *other->events[Allocated];
    if (other->events[Released]->form != release.form)
      continue;
    if (other->facts.siteAlsoMatches || releaseFor(otherMade.form) != right)
      return failure("this line releases blocks of different forms");
    if (release.form == "free" && otherMade.type != made.type)
      return failure("this line releases blocks of different types");
    if (confusesBrackets(otherMade))
      return failure("the allocation is the likelier mistake: 'new " + otherMade.type +
                     "(n)' makes one element, and 'new " + otherMade.type + "[n]' an array");
  }
  Expected<Fix> fix = openUnchanged(release);
  if (!fix)
    return fix;
  Expected<Tokens> tokens = findRelease(*fix->file, release);
  if (!tokens)
    return tokens.takeError();
  if (Error error = release.form == "free" ? freeToDelete(*fix, *tokens, made)
                    : right == "free"      ? deleteToFree(*fix, *tokens, release)
                                           : switchDelete(*fix, *tokens, made, release))
    return error;
  return fix;
}

void attachFixes(std::vector<Finding> &findings) {
  const FixPlanner planner(findings);
  for (Finding &finding : findings)
    if (finding.kind == Kind::MismatchedDealloc)
      finding.fix = llvm::expectedToOptional(planner.plan(finding));
}

} // namespace heapwarden::fix
