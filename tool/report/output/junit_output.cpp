#include "tool/report/output/outputs.h"

#include "tool/report/output/text_output.h"
#include "tool/report/output/wording.h"
#include "tool/support/files.h"
#include "tool/support/plain_text.h"

#include "llvm/ADT/StringExtras.h"

namespace heapwarden::report {
namespace {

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
    std::string text;
    llvm::raw_string_ostream stream(text);
    TextPrinter(stream, report.root, /*colour=*/false).printGroup(group, /*withCommands=*/true);
    out << "<failure type=\"" << kind << "\" message=\"" << markup(finding.message) << "\">"
        << markup(text) << "</failure>";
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
  const size_t failures =
      llvm::count_if(groups, [](const Group &group) { return group.total.fails(); });
  // One more test stands for the run itself, so that a run that checked nothing is no empty pass.
  const std::vector<std::string> &doubts = report.verdict.doubts;
  const bool isError = !doubts.empty() || (failures == 0 && report.verdict.status != 0);
  const std::string counts = " name=\"heapwarden\" tests=\"" + std::to_string(groups.size() + 1) +
                             "\" failures=\"" + std::to_string(failures) + "\" errors=\"" +
                             (isError ? "1" : "0") + "\" skipped=\"" +
                             std::to_string(groups.size() - failures) + "\">\n";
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
  for (const Group &group : groups)
    writeCase(report, group, out);
  out << "  </testsuite>\n</testsuites>\n";
}

} // namespace heapwarden::report
