#include "tool/gate/filters.h"

#include "runtime/protocol/options.h"
#include "tool/report/input/json_reader.h"
#include "tool/report/judge/identity.h"
#include "tool/report/judge/merge.h"
#include "tool/report/output/wording.h"
#include "tool/support/files.h"

#include "llvm/Support/FileSystem.h"

#include <unistd.h>

using llvm::Error;
using llvm::StringRef;
using namespace heapwarden::report;

namespace heapwarden::gate {
namespace {

constexpr uint64_t maxSuppressionsBytes = 16 * mebibyte;
constexpr const char *sharedSuppressions = "/suppressions", *sharedBaseline = "/baseline",
                     *sharedGrowthFactor = "/growth-factor";

} // namespace

Error Filters::addSuppressions(StringRef path) {
  llvm::Expected<std::string> text = readText(path, maxSuppressionsBytes);
  if (!text)
    return text.takeError();
  suppressionsText += *text + "\n";
  return suppressions.add(*text, path);
}

Error Filters::setBaseline(StringRef path) {
  if (Error error = readText(path, maxReportBytes).moveInto(baselineText))
    return error;
  if (Error error = parseReport(baselineText, path).moveInto(baseline))
    return error;
  std::erase_if(baseline->findings, [](const Finding &entry) { return !entry.fails(); });
  return Error::success();
}

Error Filters::load(std::vector<StringRef> suppressionFiles, StringRef baselineFile,
                    StringRef folder) {
  // A bad option is for the checked processes to refuse.
  protocol::Options options;
  parseEnvironment(environ, options, [](std::string_view) {});
  for (const StringRef path : {options.suppressions, options.lsanSuppressions})
    if (!path.empty() && !llvm::is_contained(suppressionFiles, path))
      suppressionFiles.push_back(path);
  suppressionPaths.assign(suppressionFiles.begin(), suppressionFiles.end());
  const bool hasMoved = !folder.empty() && folder != currentFolder();
  for (StringRef path : suppressionFiles)
    if (Error error = addSuppressions(hasMoved ? resolve(folder, path) : path.str()))
      return error;
  return baselineFile.empty() ? Error::success() : setBaseline(baselineFile);
}

Error Filters::share(StringRef folder) const {
  const std::string factor = baseline ? std::to_string(growthFactor) : "";
  for (auto [name, text] : {std::pair<StringRef, StringRef>(sharedSuppressions, suppressionsText),
                            {sharedBaseline, baselineText},
                            {sharedGrowthFactor, factor}})
    if (!text.empty())
      if (Error error = writeWhole((folder + name).str(),
                                   [content = text](llvm::raw_ostream &out) { out << content; }))
        return error;
  return Error::success();
}

Error Filters::loadShared(StringRef folder) {
  if (const std::string path = folder.str() + sharedSuppressions; llvm::sys::fs::exists(path))
    if (Error error = addSuppressions(path))
      return error;
  const std::string path = folder.str() + sharedBaseline;
  if (!llvm::sys::fs::exists(path))
    return Error::success();
  std::string factor;
  if (Error error = readText(folder.str() + sharedGrowthFactor, mebibyte).moveInto(factor))
    return error;
  StringRef(factor).getAsInteger(10, growthFactor);
  return setBaseline(path);
}

std::vector<Finding> Filters::findingsOf(const Records &records, std::string &whyNoVerdict) {
  Suppressions own;
  if (Error error = own.add(records.defaultSuppressions, "__lsan_default_suppressions()"))
    whyNoVerdict = toString(std::move(error));
  // A test's own LSAN_OPTIONS, or the program's defaults, may name a file that the gate's do not.
  if (const StringRef path = records.suppressionsFile;
      !path.empty() && !records.findings.empty() && !llvm::is_contained(suppressionPaths, path)) {
    llvm::Expected<std::string> text = readText(resolve(records.cwd, path), maxSuppressionsBytes);
    if (Error error = text ? own.add(*text, path) : text.takeError())
      whyNoVerdict = toString(std::move(error));
  }
  std::vector<Finding> findings = symbolizer.findingsOf(records);
  own.apply(findings);
  for (Finding &finding : findings)
    finding.suppressedByProgram = finding.status == Status::Suppressed;
  suppress(findings);
  return findings;
}

void Filters::judge(Report &report) const {
  sortFindings(report.findings);
  setFingerprints(report.findings);
  for (Finding &finding : report.findings)
    if (finding.message.empty())
      finding.message = messageOf(finding);
  report.suppressions = suppressions.uses();
  if (baseline)
    compareWithBaseline(report, baseline->findings, growthFactor);
  foldFollowers(report.findings);
}

} // namespace heapwarden::gate
