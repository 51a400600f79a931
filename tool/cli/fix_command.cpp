#include "tool/cli/commands.h"

#include "tool/cli/console.h"
#include "tool/cli/report_files.h"
#include "tool/fix/fixes.h"
#include "tool/report/output/wording.h"
#include "tool/support/plain_text.h"

#include "llvm/Support/Path.h"

#include <map>

using llvm::StringRef;
using namespace heapwarden::fix;
using namespace heapwarden::report;

namespace heapwarden::cli {
namespace {

using FixesByPath = std::map<StringRef, Fix>;

/// The current folder, or the nearest above it that holds every file.
StringRef baseOf(const FixesByPath &fixes) {
  StringRef base = currentFolder();
  for (const auto &[path, fix] : fixes)
    while (base.size() > 1 && relativeTo(base, path) == path)
      base = llvm::sys::path::parent_path(base);
  return base;
}

llvm::Error printPatch(const FixesByPath &fixes, Console &console) {
  const StringRef base = baseOf(fixes);
  if (base != currentFolder())
    console.printMessage("note", "the patch applies in " + quoted(base));
  return writeWhole("-", [&](llvm::raw_ostream &out) {
    for (const auto &[path, fix] : fixes)
      writeDiff(*fix.file, relativeTo(base, path).ltrim('/'), fix.edits, out);
  });
}

llvm::Error applyPatch(const FixesByPath &fixes) {
  for (const auto &[path, fix] : fixes)
    if (llvm::Error error = checkWritable(path))
      return error;
  for (const auto &[path, fix] : fixes) {
    const std::string text = applyEdits(*fix.file, fix.edits);
    if (llvm::Error error = writeWhole(path, [&](llvm::raw_ostream &out) { out << text; }))
      return error;
  }
  return llvm::Error::success();
}

llvm::Expected<int> fixReport(const Arguments &arguments) {
  llvm::Expected<Report> report = loadReport(arguments.operands.front(), arguments);
  if (!report)
    return report.takeError();
  Console console;
  const FixPlanner planner(report->findings);
  FixesByPath fixes;
  std::set<std::string> declined, mended;
  for (const Finding &finding : report->findings) {
    if (finding.kind != Kind::MismatchedDealloc || finding.status == Status::Suppressed)
      continue;
    const Frame *place = finding.place();
    const std::string location = place ? locationOf(*place, currentFolder()) + ": " : "";
    llvm::Expected<Fix> fix = planner.plan(finding);
    if (fix) {
      fixes.try_emplace(fix->path, *fix).first->second.edits.merge(fix->edits);
      mended.insert(location);
    } else if (auto [reason, isNew] =
                   declined.insert(location + "not fixed: " + toString(fix.takeError()));
               isNew) {
      console.printMessage("note", *reason);
    }
  }
  if (llvm::Error error = arguments.apply ? applyPatch(fixes) : printPatch(fixes, console))
    return error;
  console.printSummary(
      counted(mended.size(), "release") + (arguments.apply ? " fixed in " : " to fix in ") +
      counted(fixes.size(), "file") + ", " + number(declined.size()) + " declined");
  return 0;
}

} // namespace

int fixCommand(llvm::ArrayRef<const char *> args) { return dispatch(FixCommand, args, fixReport); }

} // namespace heapwarden::cli
