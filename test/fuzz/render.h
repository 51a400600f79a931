// What the fuzzers of records and of reports do with the findings that they read.
#pragma once

#include "tool/report/input/json_reader.h"
#include "tool/report/judge/identity.h"
#include "tool/report/judge/merge.h"
#include "tool/report/judge/suppressions.h"
#include "tool/report/output/outputs.h"
#include "tool/report/output/text_output.h"
#include "tool/report/output/wording.h"

namespace heapwarden::report {

/// Judges and renders a report. Its JSON must read back with every finding.
inline void render(Report report) {
  Suppressions suppressions;
  llvm::cantFail(suppressions.add("leak:type=Ping", "fixed"));
  suppressions.apply(report.findings);
  mergeRepeats(report.findings);
  sortFindings(report.findings);
  setFingerprints(report.findings);
  for (Finding &finding : report.findings)
    finding.message = messageOf(finding);
  foldFollowers(report.findings);

  llvm::raw_null_ostream nowhere;
  TextPrinter(nowhere, "/", /*colour=*/true).printReport(report);
  for (auto *write : {writeSarif, writeJunit, writeHtml})
    write(report, nowhere);

  std::string json;
  llvm::raw_string_ostream out(json);
  writeJson(report, out);
  llvm::Expected<Report> again = parseReport(json, "again");
  if (!again)
    llvm::report_fatal_error(again.takeError());
  if (again->findings.size() != report.findings.size())
    llvm::report_fatal_error("findings were lost");
  matchFindings(again->findings, report.findings, Source::Edited);
  mergeShard(report.findings, std::move(again->findings));
}

} // namespace heapwarden::report
