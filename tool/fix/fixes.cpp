#include "tool/fix/fixes.h"

#include "tool/fix/release_edits.h"
#include "tool/report/output/notes.h"
#include "tool/support/files.h"
#include "tool/support/plain_text.h"

using llvm::Error;
using llvm::Expected;
using llvm::StringRef;
using namespace heapwarden::report;

namespace heapwarden::fix {
namespace {

bool isUsable(const std::optional<Event> &event) {
  return event && event->site() && !event->form.empty();
}

/// The file of an event, as it was when the program was built.
Expected<Fix> openUnchanged(const Event &event) {
  const StringRef path = event.site()->file;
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

Expected<Fix> edited(const Event &event, llvm::function_ref<Error(Fix &)> edit) {
  Expected<Fix> fix = openUnchanged(event);
  if (fix)
    if (Error error = edit(*fix))
      return error;
  return fix;
}

} // namespace

FixPlanner::FixPlanner(const std::vector<Finding> &findings) {
  for (const Finding &finding : findings)
    if (const std::optional<Event> &release = finding.events[Released];
        !finding.isAccess() && isUsable(release) && isUsable(finding.events[Allocated]))
      atSite[{release->site()->file, release->site()->line}].push_back(&finding);
}

Expected<Fix> FixPlanner::plan(const Finding &finding) const {
  if (!isUsable(finding.events[Allocated]) || !isUsable(finding.events[Released]))
    return failure("the report lacks the allocation or the release");
  const Event &made = *finding.events[Allocated], &release = *finding.events[Released];
  const Form right = made.form.release();
  if (release.form.resizes())
    return failure("no form of 'realloc' suits " + quoted(made.form.word()));
  if (const StringRef pointer = smartPointerOf(release); !pointer.empty()) {
    if (pointer == "std::unique_ptr" && right == Form::DeleteArray && made.direct &&
        made.site() == made.place() && made.site()->function == release.site()->function)
      return edited(made, [&](Fix &fix) { return changeUniquePointer(fix, made); });
    return failure("a " + quoted(pointer) +
                   " makes the release, and its type is not plain to change");
  }
  if (!release.direct)
    return failure("the release is in code that was not rewritten, or in a system header");

  for (const Finding *other : atSite.find({release.site()->file, release.site()->line})->second) {
    const Event &otherMade = *other->events[Allocated];
    if (other->events[Released]->form != release.form)
      continue;
    if (other->facts.siteAlsoMatches || otherMade.form.release() != right)
      return failure("this line releases blocks of different forms");
    if (release.form == Form::Free && otherMade.type != made.type)
      return failure("this line releases blocks of different types");
    if (confusesBrackets(otherMade))
      return failure("the allocation is the likelier mistake: 'new " + otherMade.type +
                     "(n)' makes one element, and 'new " + otherMade.type + "[n]' an array");
  }
  return edited(release, [&](Fix &fix) { return changeRelease(fix, made, release); });
}

void attachFixes(std::vector<Finding> &findings) {
  const FixPlanner planner(findings);
  for (Finding &finding : findings)
    if (finding.kind == Kind::MismatchedDealloc)
      finding.fix = llvm::expectedToOptional(planner.plan(finding));
}

} // namespace heapwarden::fix
