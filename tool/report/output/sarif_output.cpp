#include "tool/report/output/outputs.h"

#include "tool/report/model/names.h"
#include "tool/report/output/groups.h"
#include "tool/report/output/json_output.h"
#include "tool/report/output/notes.h"
#include "tool/report/output/wording.h"
#include "tool/support/files.h"

#include "llvm/ADT/StringExtras.h"

using llvm::StringRef;

namespace heapwarden::report {
namespace {

/// GitHub keeps this many results, and rejects a file with five times as many.
constexpr size_t maxResults = 5000;
constexpr size_t maxFlows = 5, maxFlowFrames = 64;
constexpr llvm::StringLiteral rootId = "SRCROOT";
constexpr llvm::StringLiteral schema =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

std::string uriOf(StringRef path) {
  std::string uri = path.starts_with("/") ? "file://" : "";
  for (const char c : path)
    if (llvm::isAlnum(c) || StringRef("/-._~").contains(c))
      uri += c;
    else
      uri += "%" + llvm::toHex(StringRef(&c, 1));
  return uri;
}

/// In a SARIF message, `[text](target)` is a link and `{0}` a placeholder.
std::string messageText(StringRef text, bool isLinkText = false) {
  const bool mayLink = isLinkText || text.contains("](");
  std::string escaped;
  for (const char c : printable(text, /*keepNewlines=*/true)) {
    if (c == '{' || c == '}')
      escaped += c;
    else if (mayLink && (c == '[' || c == ']' || c == '\\'))
      escaped += '\\';
    escaped += c;
  }
  return escaped;
}

void writeMessage(FieldWriter field, StringRef name, StringRef text) {
  field.json.attributeObject(name, [&] { field("text", messageText(text)); });
}

/// An array of one object.
void writeSingle(FieldWriter field, StringRef name, llvm::function_ref<void()> writeFields) {
  field.json.attributeArray(name, [&] { field.json.object(writeFields); });
}

class SarifWriter {
public:
  /// GitHub ignores `suppressions`, so a suppressed finding is left out.
  explicit SarifWriter(const Report &report)
      : report(report), groups(groupFindings(report.findings, [](const Finding &each) {
          return each.kind != Kind::Reachable && each.status != Status::Suppressed;
        })) {}

  void writeRun(FieldWriter field) const {
    llvm::json::OStream &json = field.json;
    json.attributeObject("tool",
                         [&] { json.attributeObject("driver", [&] { writeDriver(field); }); });
    writeSingle(field, "invocations", [&] { writeInvocation(field); });
    json.attributeObject("originalUriBaseIds", [&] {
      json.attributeObject(
          rootId, [&] { field("uri", uriOf(StringRef(report.root).rtrim('/').str() + "/")); });
    });
    field("defaultEncoding", "utf-8");
    field("columnKind", "unicodeCodePoints");
    writeLines(json, "results", llvm::ArrayRef(groups).take_front(maxResults),
               [&](FieldWriter line, const Group &group) { writeResult(line, group); });
  }

private:
  static void writeDriver(FieldWriter field) {
    field("name", "heapwarden");
    field("version", HEAPWARDEN_VERSION);
    field("semanticVersion", HEAPWARDEN_VERSION);
    writeLines(field.json, "rules", llvm::drop_end(allKinds()), [](FieldWriter rule, Kind kind) {
      rule("id", nameOf(kind));
      for (StringRef name : {"shortDescription", "fullDescription", "help"})
        writeMessage(rule, name, descriptionOf(kind).str() + ".");
      rule.json.attributeObject("defaultConfiguration", [&] { rule("level", "error"); });
    });
  }

  void writeInvocation(FieldWriter field) const {
    const std::vector<std::string> &doubts = report.verdict.doubts;
    field.json.attribute("executionSuccessful", doubts.empty());
    field.json.attribute("exitCode", report.verdict.status);
    field("exitCodeDescription", report.verdict.summary);
    std::vector<std::pair<StringRef, std::string>> notes;
    notes.reserve(doubts.size() + report.crashes.size() + 1);
    for (const std::string &doubt : doubts)
      notes.emplace_back("error", doubt);
    for (const Crash &crash : report.crashes) {
      const Frame *place = crash.event.place();
      notes.emplace_back("note",
                         (place ? locationOf(*place, report.root) + ": " : "") + messageOf(crash));
    }
    if (groups.size() > maxResults)
      notes.emplace_back("warning", counted(groups.size() - maxResults, "more finding") +
                                        " can be seen in the JSON report");
    writeLines(field.json, "toolExecutionNotifications", notes,
               [](FieldWriter note, const auto &each) {
                 note("level", each.first);
                 writeMessage(note, "message", each.second);
               });
  }

  void writeArtifact(FieldWriter field, StringRef file) const {
    const StringRef path = relativeTo(report.root, file);
    field.json.attributeObject("artifactLocation", [&] {
      field("uri", uriOf(path));
      if (!path.starts_with("/"))
        field("uriBaseId", rootId);
    });
  }

  /// A library's debug information may name files relative to a folder that is not ours.
  static bool hasFile(const Frame &frame) {
    return frame.origin == Origin::User ? !frame.file.empty() : frame.file.starts_with("/");
  }

  /// GitHub rejects a whole file if one location has no artifact.
  void writeLocation(FieldWriter field, const Frame &frame, StringRef source) const {
    llvm::json::OStream &json = field.json;
    json.attributeObject("physicalLocation", [&] {
      writeArtifact(field, hasFile(frame)         ? frame.file
                           : frame.module.empty() ? "unknown"
                                                  : frame.module);
      if (!hasFile(frame) && !frame.module.empty())
        json.attributeObject("address", [&] { json.attribute("relativeAddress", frame.address); });
      json.attributeObject("region", [&] {
        field("startLine", hasFile(frame) ? std::max(frame.line, 1U) : 1);
        if (!source.empty())
          json.attributeObject("snippet", [&] { field("text", source); });
      });
    });
    if (!frame.function.empty())
      writeSingle(field, "logicalLocations", [&] {
        field("fullyQualifiedName", readable(frame.function));
        field("kind", "function");
      });
  }

  /// An alert shows beside the code only if its file is in the checkout.
  void writeMainLocation(FieldWriter field, llvm::ArrayRef<LabelledEvent> events) const {
    for (const LabelledEvent &each : events) {
      const Event &event = *each.event;
      for (const Frame &frame :
           llvm::ArrayRef(event.place(), event.stack.data() + event.stack.size()))
        if (hasFile(frame) && !relativeTo(report.root, frame.file).starts_with("/"))
          return writeLocation(field, frame, &frame == event.place() ? event.source : "");
    }
    writeLocation(field, events.empty() ? Frame() : *events.front().event->place(), "");
  }

  /// The calls that lead to an event, outermost first.
  void writeCalls(FieldWriter field, const LabelledEvent &each) const {
    const Event &event = *each.event;
    const llvm::ArrayRef calls(event.site(), event.stack.data() + event.stack.size());
    for (const Frame &frame : llvm::reverse(calls.take_front(maxFlowFrames)))
      if (frame.origin <= event.site()->origin)
        field.json.object([&] {
          field.json.attributeObject("location", [&] {
            writeLocation(field, frame, "");
            writeMessage(field, "message",
                         &frame == event.site()
                             ? each.label
                             : "a call in " + qualifiedName(frame.function).str());
          });
        });
  }

  /// One path, with its events in the order of time.
  void writeFlow(FieldWriter field, const Finding &path) const {
    const std::vector<LabelledEvent> events = eventsOf(path);
    writeSingle(field, "threadFlows", [&] {
      field.json.attributeArray("locations", [&] {
        for (Role role : {Started, Declared, Allocated, FirstReleased, Released, Accessed})
          if (const auto found = std::ranges::find(events, role, &LabelledEvent::role);
              found != events.end())
            writeCalls(field, *found);
      });
    });
  }

  void writeEvents(FieldWriter field, const Group &group,
                   llvm::ArrayRef<LabelledEvent> events) const {
    llvm::json::OStream &json = field.json;
    writeSingle(field, "locations", [&] { writeMainLocation(field, events); });
    json.attributeArray("relatedLocations", [&] {
      for (const LabelledEvent &each : events.drop_front(!events.empty()))
        json.object([&] {
          field("id", &each - events.data());
          writeLocation(field, *each.event->place(), each.event->source);
          writeMessage(field, "message", each.label);
        });
    });
    json.attributeArray("codeFlows", [&] {
      for (const Finding *path : llvm::ArrayRef(group.paths).take_front(maxFlows))
        if (path->mainEvent())
          json.object([&] { writeFlow(field, *path); });
    });
    json.attributeArray("stacks", [&] {
      for (const LabelledEvent &each : events)
        json.object([&] {
          writeMessage(field, "message", each.label);
          json.attributeArray("frames", [&] {
            for (const Frame &frame : each.event->stack)
              json.object([&] {
                json.attributeObject("location", [&] { writeLocation(field, frame, ""); });
                field("module", relativeTo(report.root, frame.module));
              });
          });
        });
    });
  }

  static void writePosition(FieldWriter field, const SourceFile &file, size_t offset,
                            StringRef line, StringRef column) {
    const unsigned number = file.lineAt(offset);
    StringRef before = file.text().slice(file.offsetOf(file.line(number)), offset);
    before.consume_front("\xEF\xBB\xBF");
    const auto startsCharacter = [](char c) { return (c & 0xC0) != 0x80; };
    field(line, number);
    field(column, 1 + llvm::count_if(validText(before), startsCharacter));
  }

  void writeFix(FieldWriter field, const Fix &fix) const {
    writeArtifact(field, fix.path);
    field.json.attributeArray("replacements", [&] {
      for (const SourceEdit &edit : fix.edits)
        field.json.object([&] {
          field.json.attributeObject("deletedRegion", [&] {
            writePosition(field, *fix.file, edit.offset, "startLine", "startColumn");
            writePosition(field, *fix.file, edit.offset + edit.length, "endLine", "endColumn");
          });
          field.json.attributeObject("insertedContent", [&] { field("text", edit.text); });
        });
    });
  }

  void writeResult(FieldWriter field, const Group &group) const {
    const Finding &finding = group.total;
    llvm::json::OStream &json = field.json;
    field("ruleId", nameOf(finding.kind));
    json.attribute("ruleIndex", static_cast<int>(finding.kind));
    field("level", finding.fails() ? "error" : "note");
    std::vector<std::string> sentences = group.notes(report.root);
    if (std::string advice = adviceOf(finding); !advice.empty())
      sentences.push_back(std::move(advice));
    sentences.insert(sentences.begin(), finding.message);
    // GitHub shows a related location only where the message links to it.
    std::string text = messageText(llvm::join(sentences, "; "));
    const std::vector<LabelledEvent> events = eventsOf(finding);
    for (size_t id = 1; id < events.size(); ++id)
      text += "\n[" + messageText(events[id].label, /*isLinkText=*/true) + "](" +
              std::to_string(id) + ")";
    json.attributeObject("message", [&] { field("text", text); });
    writeEvents(field, group, events);
    json.attributeObject("partialFingerprints",
                         [&] { field("heapwarden/v1", finding.fingerprint); });
    json.attribute("occurrenceCount", std::max<uint64_t>(finding.count, 1));
    // Either every result has this, or none.
    if (report.hasBaseline)
      field("baselineState", finding.status == Status::Known ? "unchanged" : "new");
    if (const std::optional<Fix> &fix = finding.fix)
      writeSingle(field, "fixes", [&] {
        writeMessage(field, "description", adviceOf(finding));
        writeSingle(field, "artifactChanges", [&] { writeFix(field, *fix); });
      });
    json.attributeObject("properties", [&] {
      json.attribute("blocks", finding.blocks);
      json.attribute("bytes", finding.bytes);
      field("commands", finding.commands);
      field("tests", finding.tests);
    });
  }

  const Report &report;
  std::vector<Group> groups;
};

} // namespace

void writeSarif(const Report &report, llvm::raw_ostream &out) {
  llvm::json::OStream json(out, /*IndentSize=*/1);
  const FieldWriter field = {json};
  json.object([&] {
    field("$schema", schema);
    field("version", "2.1.0");
    writeSingle(field, "runs", [&] { SarifWriter(report).writeRun(field); });
  });
  out << '\n';
}

} // namespace heapwarden::report
