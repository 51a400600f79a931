#include "tool/cli/report_files.h"

#include "tool/cli/console.h"
#include "tool/fix/fixes.h"
#include "tool/gate/verdict.h"
#include "tool/report/input/json_reader.h"
#include "tool/report/model/frames.h"
#include "tool/report/model/profile.h"
#include "tool/report/output/outputs.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <csignal>

namespace paths = llvm::sys::path;
using llvm::StringRef;
using namespace heapwarden::report;

namespace heapwarden::cli {
namespace {

struct Output {
  StringRef path;
  void (*write)(const Report &, llvm::raw_ostream &);
};

std::vector<Output> outputsOf(const Arguments &arguments) {
  std::vector<Output> outputs = {{arguments.json, writeJson},
                                 {arguments.sarif, writeSarif},
                                 {arguments.junit, writeJunit},
                                 {arguments.html, writeHtml},
                                 {arguments.massif, writeMassif}};
  std::erase_if(outputs, [](const Output &output) { return output.path.empty(); });
  return outputs;
}

template <class SomeReport, class Visit> void forEachFrame(SomeReport &report, Visit visit) {
  for (auto &finding : report.findings)
    for (auto &event : finding.events)
      if (event)
        llvm::for_each(event->stack, visit);
  for (auto &crash : report.crashes)
    llvm::for_each(crash.event.stack, visit);
  for (auto &profile : report.profiles)
    for (ProfileSite &site : profile->sites) {
      llvm::for_each(site.allocated.stack, visit);
      for (ChainLink &link : site.holders)
        visit(link.place);
    }
}

bool holds(StringRef folder, StringRef path) {
  return folder == path || relativeTo(folder, path) != path;
}

std::string rootAtHand(const Report &report, StringRef fallbackRoot) {
  if (holds(report.root, currentFolder()))
    return report.root;
  StringRef sample;
  forEachFrame(report, [&](const Frame &frame) {
    if (sample.empty() && frame.origin == Origin::User && paths::is_relative(frame.file))
      sample = frame.file;
  });
  if (const StringRef folder = folderHolding(currentFolder(), sample);
      !sample.empty() && !folder.empty())
    return folder.str();
  if (llvm::sys::fs::is_directory(report.root))
    return report.root;
  return fallbackRoot.empty() ? currentFolder() : fallbackRoot.str();
}

} // namespace

llvm::Expected<Report> loadReport(StringRef path, const Arguments &arguments,
                                  StringRef fallbackRoot) {
  llvm::Expected<std::string> text = readText(path, maxReportBytes);
  if (!text)
    return text.takeError();
  llvm::Expected<Report> report = parseReport(*text, path);
  if (!report)
    return report;
  report->root = arguments.root.empty() ? rootAtHand(*report, fallbackRoot)
                                        : resolve(currentFolder(), arguments.root);
  forEachFrame(*report, [&](Frame &frame) {
    for (StringRef *stored : {&frame.file, &frame.module})
      if (!stored->empty() && !stored->starts_with("/") && !isSystemLibrary(frame.module))
        *stored = intern(report->root + "/" + stored->str());
  });
  return report;
}

std::string rootOf(const Report &report, const Arguments &arguments) {
  if (!arguments.root.empty())
    return resolve(currentFolder(), arguments.root);
  if (const StringRef checkout = folderHolding(currentFolder(), ".git"); !checkout.empty())
    return checkout.str();
  StringRef common;
  for (const Finding &finding : report.findings) {
    const Frame *place = finding.place();
    if (!place || place->origin != Origin::User || !place->file.starts_with("/"))
      continue;
    if (common.empty())
      common = paths::parent_path(place->file);
    while (common.size() > 1 && !holds(common, place->file))
      common = paths::parent_path(common);
  }
  if (const StringRef checkout = folderHolding(common, ".git"); !checkout.empty())
    return checkout.str();
  // A build folder usually lies beside the sources.
  for (StringRef folder : {StringRef(currentFolder()), paths::parent_path(currentFolder())})
    if (common.size() <= 1 || holds(folder, common))
      return folder.str();
  return common.str();
}

llvm::Error prepare(const Arguments &arguments, gate::Filters &filters) {
  filters.setGrowthFactor(arguments.growthFactor);
  if (llvm::Error error = filters.load(arguments.suppressions, arguments.baseline))
    return error;
  std::vector<std::string> taken;
  for (const Output &output : outputsOf(arguments)) {
    if (llvm::Error error = checkWritable(output.path))
      return error;
    const std::string path = resolve(currentFolder(), output.path);
    if (llvm::is_contained(taken, path) && path != "/dev/null")
      return failure("two outputs would both be written to '" + output.path + "'");
    taken.push_back(path);
  }
  return llvm::Error::success();
}

int deliver(Report &report, const Arguments &arguments) {
  report.verdict = gate::verdictOf(report);
  if (!arguments.sarif.empty())
    fix::attachFixes(report.findings);
  // A closed pipe or a limit on file size must be an error to report, not the end of the gate.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  std::vector<std::string> errors;
  for (const Output &output : outputsOf(arguments))
    if (output.write == writeMassif && report.profiles.empty())
      errors.emplace_back("--massif needs a profile, and there is none");
    else if (llvm::Error error = writeWhole(
                 output.path, [&](llvm::raw_ostream &out) { output.write(report, out); }))
      errors.push_back(toString(std::move(error)));
  Console console;
  console.printReport(report);
  for (const std::string &error : errors)
    console.printMessage("error", error);
  const int status = report.verdict.status;
  return status == 0 && !errors.empty() ? protocol::statusForNoVerdict : status;
}

} // namespace heapwarden::cli
