#include "tool/report/output/outputs.h"

#include "tool/report/model/names.h"
#include "tool/report/output/json_output.h"
#include "tool/report/output/wording.h"
#include "tool/support/files.h"

#include "llvm/ADT/StringExtras.h"

using llvm::StringRef;

namespace heapwarden::report {
namespace {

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
std::string messageText(StringRef text) {
  const bool mayLink = text.contains("](");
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
  explicit SarifWriter(const Report &report) : report(report) {}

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
    writeLines(
        json, "results",
        llvm::make_filter_range(report.findings,
                                [](const Finding &each) { return each.kind != Kind::Reachable; }),
        [&](FieldWriter line, const Finding &finding) { writeResult(line, finding); });
  }

private:
  static void writeDriver(FieldWriter field) {
    field("name", "heapwarden");
    field("version", HEAPWARDEN_VERSION);
    field("semanticVersion", HEAPWARDEN_VERSION);
    writeLines(field.json, "rules", llvm::ArrayRef(kinds).drop_back(),
               [](FieldWriter rule, const KindInfo &kind) {
                 rule("id", kind.name);
                 for (StringRef name : {"shortDescription", "fullDescription", "help"})
                   writeMessage(rule, name, kind.description.str() + ".");
                 rule.json.attributeObject("defaultConfiguration", [&] { rule("level", "error"); });
               });
  }

  void writeInvocation(FieldWriter field) const {
    const std::vector<std::string> &doubts = report.verdict.doubts;
    field.json.attribute("executionSuccessful", doubts.empty());
    field.json.attribute("exitCode", report.verdict.status);
    field("exitCodeDescription", report.verdict.summary);
    writeLines(field.json, "toolExecutionNotifications", doubts,
               [](FieldWriter note, const std::string &doubt) {
                 note("level", "error");
                 writeMessage(note, "message", doubt);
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

  void writeLocation(FieldWriter field, const Frame &frame, StringRef source) const {
    llvm::json::OStream &json = field.json;
    json.attributeObject("physicalLocation", [&] {
      // A library's debug information may name files relative to a folder that is not ours.
      const bool hasFile =
          frame.origin == Origin::User ? !frame.file.empty() : frame.file.starts_with("/");
      if (const StringRef file = hasFile ? frame.file : frame.module; !file.empty())
        writeArtifact(field, file);
      if (!hasFile)
        json.attributeObject("address", [&] { json.attribute("absoluteAddress", frame.address); });
      else if (frame.line)
        json.attributeObject("region", [&] {
          field("startLine", frame.line);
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

  void writeEvents(FieldWriter field, llvm::ArrayRef<LabelledEvent> events) const {
    llvm::json::OStream &json = field.json;
    const auto writePlace = [&](const LabelledEvent &each) {
      writeLocation(field, *each.event->place(), each.event->source);
    };
    writeSingle(field, "locations", [&] { writePlace(events.front()); });
    json.attributeArray("relatedLocations", [&] {
      for (const LabelledEvent &each : events.drop_front())
        json.object([&] {
          field("id", &each - events.data());
          writePlace(each);
          writeMessage(field, "message", each.label);
        });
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

  void writeResult(FieldWriter field, const Finding &finding) const {
    llvm::json::OStream &json = field.json;
    field("ruleId", nameOf(finding.kind));
    json.attribute("ruleIndex", static_cast<int>(finding.kind));
    field("level", finding.fails() ? "error" : "note");
    std::vector<std::string> sentences = notesOf(finding);
    if (std::string advice = adviceOf(finding); !advice.empty())
      sentences.push_back(std::move(advice));
    sentences.insert(sentences.begin(), finding.message);
    writeMessage(field, "message", llvm::join(sentences, "; "));
    if (const std::vector<LabelledEvent> events = eventsOf(finding); !events.empty())
      writeEvents(field, events);
    json.attributeObject("partialFingerprints",
                         [&] { field("heapwarden/v1", finding.fingerprint); });
    json.attribute("occurrenceCount", std::max<uint64_t>(finding.count, 1));
    // Either every result has these two, or none.
    if (report.hasBaseline)
      field("baselineState", finding.status == Status::Known ? "unchanged" : "new");
    json.attributeArray("suppressions", [&] {
      if (finding.status == Status::Suppressed)
        json.object([&] { field("kind", finding.suppressedByProgram ? "inSource" : "external"); });
    });
    if (const std::optional<Fix> &fix = finding.fix)
      writeSingle(field, "fixes", [&] {
        writeMessage(field, "description", adviceOf(finding));
        writeSingle(field, "artifactChanges", [&] { writeFix(field, *fix); });
      });
    json.attributeObject("properties", [&] {
      json.attribute("blocks", finding.blocks);
      json.attribute("bytes", finding.bytes);
      field("commands", finding.commands);
    });
  }

  const Report &report;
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
