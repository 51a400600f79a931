#include "tool/report/input/json_reader.h"

#include "tool/report/input/json_input.h"
#include "tool/report/model/frames.h"
#include "tool/report/model/profile.h"
#include "tool/report/model/report_fields.h"
#include "tool/support/files.h"

#include <unordered_map>

namespace json = llvm::json;
using llvm::Error;
using llvm::StringRef;
using llvm::Twine;

namespace heapwarden::report {
namespace {

constexpr size_t maxFindings = 1'000'000;

void readFrame(FieldReader &field, Frame &frame) {
  StringRef origin;
  visitFrame(frame, field, field);
  field("address", frame.address);
  field("origin", origin);
  frame.origin = origin == "system"    ? Origin::System
                 : origin == "library" ? Origin::Library
                                       : originOf(frame);
}

void readEvent(FieldReader &field, Event &event) {
  visitEvent(event, field);
  if (const json::Array *stack = field.object.getArray("stack")) {
    event.stack.reserve(stack->size());
    for (const json::Value &frame : *stack)
      field.nested("stack", frame,
                   [&](FieldReader &inner) { readFrame(inner, event.stack.emplace_back()); });
  } else if (field.object.get("stack")) {
    field.reject("stack");
  }
}

void readCrash(FieldReader &field, Crash &crash) {
  visitCrash(crash, field);
  if (const json::Value *value = field.object.get("accessed"))
    field.nested("accessed", *value, [&](FieldReader &inner) { readEvent(inner, crash.event); });
}

void readRun(FieldReader &field, Run &run) {
  field("command", run.command);
  field("status", run.status);
  if (run.status < 0 || run.status > 255 || !field.object.get("status"))
    field.reject("status");
  field("checked", run.checked);
  Run::visitGaps(run, field);
}

void readProcess(FieldReader &field, Profile &profile) {
  field("command", profile.command);
  field("pid", profile.pid);
  std::vector<uint64_t> times, allocated, bytes, blocks;
  field("microseconds", times);
  field("allocated_bytes", allocated);
  field("bytes", bytes);
  field("blocks", blocks);
  std::vector<std::optional<SampleReason>> reasons;
  field("reasons", reasons);
  for (auto [time, made, live, count, reason] : llvm::zip(times, allocated, bytes, blocks, reasons))
    profile.samples.push_back({time, made, live, count, reason.value_or(SampleReason::Due)});
  if (times.empty() || times.size() != profile.samples.size())
    field.reject("microseconds");
}

void readSite(FieldReader &field, const std::vector<std::shared_ptr<Profile>> &profiles) {
  uint64_t process = 0;
  field("process", process);
  if (process >= profiles.size())
    return field.reject("process");
  ProfileSite &site = profiles[process]->sites.emplace_back();
  field("bytes", site.bytes);
  field("blocks", site.blocks);
  if (!llvm::all_equal({site.bytes.size(), site.blocks.size(), profiles[process]->samples.size()}))
    field.reject("bytes");
  if (const json::Value *value = field.object.get("allocated"))
    field.nested("allocated", *value,
                 [&](FieldReader &inner) { readEvent(inner, site.allocated); });
  if (const json::Array *holders = field.object.getArray("holders"))
    for (const json::Value &holder : *holders)
      field.nested("holders", holder, [&](FieldReader &inner) {
        ChainLink &link = site.holders.emplace_back();
        visitChainLink(link, inner);
        readFrame(inner, link.place);
      });
}

class ReportReader {
public:
  llvm::Expected<Report> read(StringRef text) {
    llvm::Expected<json::Object> top =
        parseInPieces(text, [&](StringRef list, StringRef element, size_t line) {
          if (llvm::is_contained(lists, list) || list == "processes" || list == "sites")
            pieces.push_back({list, element, line});
        });
    if (!top)
      return top.takeError();
    if (Error error = readTop(*top))
      return error;
    // A site refers to its process.
    std::ranges::stable_partition(pieces, [](const Piece &piece) { return piece.list != "sites"; });
    for (const Piece &piece : pieces)
      if (Error error = readPiece(piece))
        return error;
    link();
    for (const std::shared_ptr<Profile> &profile : report.profiles)
      rankSites(*profile);
    return std::move(report);
  }

private:
  struct Piece {
    StringRef list, text;
    size_t line;
  };
  static constexpr llvm::StringLiteral lists[] = {"findings",  "followers", "suppressed",
                                                  "reachable", "runs",      "crashes"};

  Error readTop(const json::Object &top) {
    FieldReader field(top);
    int64_t version = 0;
    StringRef root;
    field("version", version);
    if (version > reportVersion)
      return failure("1: the report has version " + Twine(version) +
                     ", and this heapwarden reads version " + Twine(reportVersion) + "; update it");
    if (version < 1 || !top.getArray("findings"))
      return failure("1: not a heapwarden JSON report, which has a 'version' and 'findings'");
    field("root", root);
    report.root = root;
    for (StringRef list : lists) {
      const json::Array *array = top.getArray(list);
      const size_t objects =
          llvm::count_if(pieces, [&](const Piece &piece) { return piece.list == list; });
      if (array ? array->size() != objects : top.get(list) != nullptr)
        field.reject(list);
    }
    if (pieces.size() > maxFindings)
      return failure(Twine(pieces[maxFindings].line) + ": there are more than the limit of " +
                     Twine(maxFindings) + " findings");
    return field.takeError(1);
  }

  Error readPiece(const Piece &piece) {
    llvm::Expected<json::Object> object = parseObject(piece.text, piece.line);
    if (!object)
      return object.takeError();
    FieldReader field(*object);
    if (piece.list == "runs") {
      readRun(field, report.runs.emplace_back());
    } else if (piece.list == "processes") {
      readProcess(field, *report.profiles.emplace_back(std::make_shared<Profile>()));
    } else if (piece.list == "sites") {
      readSite(field, report.profiles);
    } else if (piece.list == "crashes") {
      readCrash(field, report.crashes.emplace_back());
    } else {
      readFinding(field, report.findings.emplace_back());
    }
    return field.takeError(piece.line);
  }

  void readFinding(FieldReader &field, Finding &finding) {
    readFindingFields(field, finding);
    unsigned id = 0;
    StringRef status;
    field("id", id);
    indexOfId.try_emplace(id, report.findings.size() - 1);
    field("status", status);
    if (status == "suppressed")
      finding.status = Status::Suppressed;
    visitFinding(finding, field, field);
    field("owners", finding.owners);
    field("caused_by", finding.owners);
    field("cycle", finding.cycle);
    field("follows", finding.follows);
    for (Role role : roles)
      if (const json::Value *value = field.object.get(wordFor(roleFields[role]));
          value && !value->getAsNull())
        field.nested(wordFor(roleFields[role]), *value,
                     [&](FieldReader &inner) { readEvent(inner, finding.events[role].emplace()); });
  }

  /// People delete entries from a baseline, so a link may lead nowhere.
  void link() {
    for (Finding &finding : report.findings) {
      std::erase_if(finding.owners, [&](unsigned id) { return !indexOfId.contains(id); });
      for (unsigned &owner : finding.owners)
        owner = indexOfId[owner];
      if (finding.follows) {
        const auto found = indexOfId.find(*finding.follows);
        finding.follows = found == indexOfId.end() ? std::nullopt : std::optional(found->second);
      }
      if (finding.cycle) {
        const auto found = indexOfId.find(*finding.cycle);
        finding.cycle =
            found == indexOfId.end() ? &finding - report.findings.data() : found->second;
      }
    }
  }

  Report report;
  std::vector<Piece> pieces;
  std::unordered_map<unsigned, unsigned> indexOfId;
};

} // namespace

llvm::Expected<Report> parseReport(StringRef text, StringRef name) {
  if (text.trim().empty())
    return failure(name + ":1: the file is empty");
  llvm::Expected<Report> report = ReportReader().read(text);
  if (!report)
    return failure(name + ":" + toString(report.takeError()));
  return report;
}

} // namespace heapwarden::report
