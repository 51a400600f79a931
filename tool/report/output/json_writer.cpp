#include "tool/report/output/outputs.h"

#include "tool/report/model/profile.h"
#include "tool/report/model/report_fields.h"
#include "tool/report/output/json_output.h"
#include "tool/report/output/notes.h"
#include "tool/report/output/wording.h"
#include "tool/support/files.h"

#include "llvm/ADT/StringExtras.h"

using llvm::StringRef;

namespace heapwarden::report {
namespace {

class JsonWriter {
public:
  explicit JsonWriter(const Report &report) : report(report) {}

  void write(llvm::json::OStream &json) const {
    const FieldWriter field = {json};
    json.attribute("version", reportVersion);
    json.attribute("tool", "heapwarden " HEAPWARDEN_VERSION);
    json.attribute("status", report.verdict.status);
    field("summary", report.verdict.summary);
    field("gaps",
          std::vector<StringRef>(report.verdict.doubts.begin(), report.verdict.doubts.end()));
    field("root", report.root);
    writeLines(json, "runs", report.runs, writeRun);
    for (StringRef list : {"findings", "followers", "suppressed", "reachable"})
      writeLines(json, list,
                 llvm::make_filter_range(report.findings,
                                         [&](const Finding &each) { return listOf(each) == list; }),
                 [&](FieldWriter field, const Finding &each) { writeFinding(field, each); });
    writeLines(json, "crashes", report.crashes,
               [&](FieldWriter field, const Crash &crash) { writeCrash(field, crash); });
    writeLines(json, "gone", report.gone, [&](FieldWriter field, const Finding &entry) {
      field("kind", nameOf(entry.kind));
      field("message", entry.message);
      field("fingerprint", entry.fingerprint);
      if (const Frame *place = entry.place())
        writeFrame(field, *place);
    });
    writeLines(json, "suppressions", report.suppressions,
               [](FieldWriter field, const SuppressionUse &use) {
                 field("entry", use.text);
                 field("place", use.place);
                 field.json.attribute("findings", use.findings);
               });
    if (!report.profiles.empty())
      json.attributeObject("profile", [&] { writeProfiles(json); });
  }

private:
  static StringRef listOf(const Finding &finding) {
    return finding.kind == Kind::Reachable        ? "reachable"
           : finding.status == Status::Suppressed ? "suppressed"
           : finding.isFolded                     ? "followers"
                                                  : "findings";
  }

  static void writeRun(FieldWriter field, const Run &run) {
    field("command", run.command);
    field.json.attribute("status", run.status);
    field.json.attribute("checked", run.checked);
    Run::visitGaps(run, field);
  }

  struct PathWriter {
    void operator()(StringRef name, StringRef path) const { field(name, relativeTo(root, path)); }

    FieldWriter field;
    StringRef root;
  };

  void writeFrame(FieldWriter field, const Frame &frame) const {
    visitFrame(frame, field, PathWriter{field, report.root});
    if (frame.file.empty())
      field("address", frame.address);
    if (frame.origin != Origin::User)
      field("origin", frame.origin == Origin::System ? "system" : "library");
  }

  void writeEvent(FieldWriter field, const Event &event) const {
    visitEvent(event, field);
    field.json.attributeArray("stack", [&] {
      for (const Frame &frame : event.stack)
        field.json.object([&] { writeFrame(field, frame); });
    });
  }

  void writeCrash(FieldWriter field, const Crash &crash) const {
    field("message", messageOf(crash));
    visitCrash(crash, field);
    field.json.attributeObject("accessed", [&] { writeEvent(field, crash.event); });
  }

  static void writeProcess(FieldWriter field, const std::shared_ptr<Profile> &profile) {
    field("command", profile->command);
    field("pid", profile->pid);
    const auto writeColumn = [&](StringRef name, auto valueOf) {
      field.json.attributeArray(name, [&] {
        for (const Sample &sample : profile->samples)
          field.json.value(std::invoke(valueOf, sample));
      });
    };
    writeColumn("microseconds", &Sample::microseconds);
    writeColumn("allocated_bytes", &Sample::allocatedBytes);
    writeColumn("bytes", &Sample::bytes);
    writeColumn("blocks", &Sample::blocks);
    writeColumn("reasons", [](const Sample &sample) { return wordFor(sample.reason); });
  }

  void writeSite(FieldWriter field, const ProfileSite &site) const {
    field.json.attribute("growing", site.trend.growth != 0);
    field("growth", site.trend.growth);
    field.json.attributeObject("allocated", [&] { writeEvent(field, site.allocated); });
    field.json.attributeArray("holders", [&] {
      for (const ChainLink &link : site.holders)
        field.json.object([&] {
          visitChainLink(link, field);
          if (link.kind == "block" || link.kind == "frame")
            writeFrame(field, link.place);
        });
    });
    field.json.attribute("bytes", llvm::json::Array(site.bytes));
    field.json.attribute("blocks", llvm::json::Array(site.blocks));
  }

  void writeProfiles(llvm::json::OStream &json) const {
    writeLines(json, "processes", report.profiles, writeProcess);
    std::vector<std::pair<size_t, const ProfileSite *>> sites;
    for (auto [process, profile] : llvm::enumerate(report.profiles))
      for (const ProfileSite &site : profile->sites)
        sites.emplace_back(process, &site);
    std::ranges::stable_partition(sites,
                                  [](const auto &each) { return each.second->trend.growth != 0; });
    writeLines(json, "sites", sites, [&](FieldWriter field, const auto &each) {
      field.json.attribute("process", each.first);
      writeSite(field, *each.second);
    });
  }

  void writeLinks(FieldWriter field, const Finding &finding) const {
    for (bool leaks : {true, false}) {
      llvm::json::Array ids;
      for (unsigned owner : finding.owners)
        if (report.findings[owner].countsBlocks() == leaks)
          ids.push_back(owner + 1);
      if (!ids.empty())
        field.json.attribute(leaks ? "owners" : "caused_by", std::move(ids));
    }
    if (finding.cycle)
      field("cycle", *finding.cycle + 1);
    if (finding.follows)
      field("follows", *finding.follows + 1);
  }

  void writeFinding(FieldWriter field, const Finding &finding) const {
    field("id", &finding - report.findings.data() + 1);
    field("kind", nameOf(finding.kind));
    field("status", statusNames[static_cast<size_t>(finding.status)]);
    visitFinding(finding, field, PathWriter{field, report.root});
    field("advice", adviceOf(finding));
    field.json.attribute("count", finding.count);
    field.json.attribute("blocks", finding.blocks);
    field.json.attribute("bytes", finding.bytes);
    writeLinks(field, finding);
    Facts::visit(finding.facts, field);
    field("baseline_blocks", finding.baselineBlocks);
    for (Role role : roles)
      if (const std::optional<Event> &event = finding.events[role])
        field.json.attributeObject(wordFor(roleFields[role]), [&] { writeEvent(field, *event); });
  }

  const Report &report;
};

} // namespace

void writeJson(const Report &report, llvm::raw_ostream &out) {
  llvm::json::OStream json(out, /*IndentSize=*/1);
  json.object([&] { JsonWriter(report).write(json); });
  out << '\n';
}

} // namespace heapwarden::report
