#include "tool/report/output/outputs.h"

#include "tool/report/output/text_output.h"
#include "tool/report/output/wording.h"
#include "tool/support/files.h"
#include "tool/support/plain_text.h"

#include "llvm/ADT/StringExtras.h"

namespace heapwarden::report {
namespace {

void writeFailure(const Report &report, llvm::ArrayRef<const Group *> groups,
                  llvm::raw_ostream &out) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  for (const Group *group : groups)
    TextPrinter(stream, report.root, /*colour=*/false).printGroup(*group, /*withCommands=*/true);
  const Finding &first = groups.front()->total;
  out << "<failure type=\"" << nameOf(first.kind) << "\" message=\"" << markup(first.message)
      << "\">" << markup(text) << "</failure>";
}

void writeCase(const Report &report, const Group &group, llvm::raw_ostream &out) {
  const Finding &finding = group.total;
  const Frame *place = finding.place();
  const llvm::StringRef kind = nameOf(finding.kind);
  // CI systems drop a test whose name repeats.
  out << "    <testcase classname=\"heapwarden." << kind << "\" name=\"" << kind
      << (place ? " at " + markup(locationOf(*place, report.root)) : "") << " ("
      << markup(finding.fingerprint) << ")\"";
  if (place && !place->file.empty())
    out << " file=\"" << markup(relativeTo(report.root, place->file)) << "\" line=\"" << place->line
        << '"';
  out << ">\n      ";
  if (finding.fails()) {
    writeFailure(report, &group, out);
  } else {
    out << "<skipped message=\"" << statusNames[static_cast<size_t>(finding.status)] << ": "
        << markup(finding.message) << "\"/>";
  }
  out << "\n    </testcase>\n";
}

} // namespace

void writeJunit(const Report &report, llvm::raw_ostream &out) {
  const std::vector<Group> groups = groupFindings(
      report.findings, [](const Finding &finding) { return finding.kind != Kind::Reachable; });
  // A finding is the failure of the tests that showed it, and a case by itself if none is known.
  const auto byTest = failuresByTest(groups);
  const auto others = llvm::to_vector(
      llvm::make_pointer_range(llvm::make_filter_range(groups, [](const Group &group) {
        return !group.total.fails() || group.total.tests.empty();
      })));
  const size_t cases = byTest.size() + others.size();
  const size_t failures = byTest.size() + llvm::count_if(others, [](const Group *group) {
                            return group->total.fails();
                          });
  // One more test stands for the run itself, so that a run that checked nothing is no empty pass.
  const std::vector<std::string> &doubts = report.verdict.doubts;
  const bool isError = !doubts.empty() || (failures == 0 && report.verdict.status != 0);
  const std::string counts = " name=\"heapwarden\" tests=\"" + std::to_string(cases + 1) +
                             "\" failures=\"" + std::to_string(failures) + "\" errors=\"" +
                             (isError ? "1" : "0") + "\" skipped=\"" +
                             std::to_string(cases - failures) + "\">\n";
  out << "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites" << counts << "  <testsuite"
      << counts << "    <testcase classname=\"heapwarden\" name=\"the run was checked\">\n      ";
  if (isError)
    out << "<error message=\"" << markup(report.verdict.summary) << "\">"
        << markup(llvm::join(doubts, "\n")) << "</error>";
  else
    out << "<system-out>" << markup(report.verdict.summary) << "</system-out>";
  std::string crashes;
  llvm::raw_string_ostream stream(crashes);
  for (const Crash &crash : report.crashes)
    TextPrinter(stream, report.root, /*colour=*/false).printCrash(crash);
  if (!crashes.empty())
    out << "\n      <system-err>" << markup(crashes) << "</system-err>";
  out << "\n    </testcase>\n";
  for (const auto &[test, failed] : byTest) {
    out << "    <testcase classname=\"heapwarden.test\" name=\"" << markup(test) << "\">\n      ";
    writeFailure(report, failed, out);
    out << "\n    </testcase>\n";
  }
  for (const Group *group : others)
    writeCase(report, *group, out);
  out << "  </testsuite>\n</testsuites>\n";
}

} // namespace heapwarden::report
