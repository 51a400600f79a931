#include "tool/report/input/record_reader.h"

#include "tool/report/input/json_input.h"
#include "tool/support/files.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FileSystem.h"

using llvm::StringRef;

namespace heapwarden::report {
namespace {

constexpr uint64_t maxRecordsBytes = 1024 * mebibyte;

class RecordsParser {
public:
  Records parse(StringRef text) {
    size_t line = 0;
    for (size_t end = 0; (end = text.find('\n')) != StringRef::npos; text = text.substr(end + 1))
      if (llvm::Error error = parseLine(text.take_front(end), ++line)) {
        std::string message = toString(std::move(error));
        if (records.damage.empty())
          records.damage = std::move(message);
      }
    if (line == 0)
      records.damage = "1: there are no records";
    link();
    return std::move(records);
  }

private:
  struct Links {
    uint64_t owner = 0, cause = 0, cycle = 0;
  };

  llvm::Error parseLine(StringRef text, size_t line) {
    llvm::Expected<llvm::json::Object> object = parseObject(text, line);
    if (!object)
      return object.takeError();
    FieldReader field(*object, /*holdsBytes=*/true);
    StringRef record;
    uint64_t id = 0;
    field("record", record);
    field("id", id);
    if (line == 1 && record == "process")
      readProcess(field);
    else if (line > 1 && record == "module")
      readModule(field, records.modules[id]);
    else if (line > 1 && record == "event")
      readEvent(field, records.events[id]);
    else if (line > 1 && record == "finding")
      readFinding(field, id);
    else
      field.reject("record");
    return field.takeError(line);
  }

  void readProcess(FieldReader &field) {
    if (field.object.getInteger("format") != 1)
      field.reject("format");
    StringRef state;
    field("state", state);
    records.state = llvm::StringSwitch<ProcessState>(state.trim())
                        .Case("running", ProcessState::Running)
                        .Case("checked", ProcessState::Checked)
                        .Case("exec", ProcessState::Exec)
                        .Case("crashed", ProcessState::Crashed)
                        .Default(ProcessState::Lost);
    field("pid", records.pid);
    field("lost_children", records.lostChildren);
    field("command", records.command);
    field("cwd", records.cwd);
    field("default_suppressions", records.defaultSuppressions);
  }

  static void readModule(FieldReader &field, ModuleRecord &module) {
    field("path", module.path);
    field("build_id", module.buildId);
  }

  static void readEvent(FieldReader &field, EventRecord &record) {
    readEventFields(field, record.event);
    field("site", record.site);
    field("system", record.inSystemHeader);
    std::vector<std::vector<uint64_t>> frames;
    field("frames", frames);
    for (const std::vector<uint64_t> &frame : frames)
      if (frame.size() == 2)
        record.frames.emplace_back(frame[0], frame[1]);
      else
        field.reject("frames");
  }

  void readFinding(FieldReader &field, uint64_t id) {
    FindingRecord record;
    record.id = id;
    readFindingFields(field, record.finding);
    for (Role role : roles) {
      field(roleNames[role], record.events[role]);
      if (record.events[role] && !records.events.contains(record.events[role]))
        field.reject(roleNames[role]);
    }
    field("module", record.module);
    Links link;
    field("owner", link.owner);
    field("caused_by", link.cause);
    field("cycle", link.cycle);
    if (llvm::errorToBool(field.takeError(0)))
      return;
    indexOfId[id] = records.findings.size();
    records.findings.push_back(std::move(record));
    links.push_back(link);
  }

  void link() {
    indexOfId.erase(0);
    for (auto [record, link] : llvm::zip(records.findings, links)) {
      Finding &finding = record.finding;
      finding.indirect = link.owner != 0;
      for (uint64_t id : {link.owner, link.cause})
        if (auto found = indexOfId.find(id); found != indexOfId.end())
          finding.owners.push_back(found->second);
      if (auto found = indexOfId.find(link.cycle); found != indexOfId.end())
        finding.cycle = found->second;
    }
  }

  Records records;
  std::vector<Links> links;
  std::map<uint64_t, unsigned> indexOfId;
};

} // namespace

Records parseRecords(StringRef text) { return RecordsParser().parse(text); }

llvm::Expected<std::string> readRecordsText(int descriptor) {
  std::string text;
  for (std::array<char, 4096> part; text.size() <= maxRecordsBytes;) {
    llvm::Expected<size_t> size = llvm::sys::fs::readNativeFile(descriptor, part);
    if (!size)
      return size.takeError();
    const size_t length = strnlen(part.data(), *size);
    text.append(part.data(), length);
    if (length < *size || *size == 0)
      return text;
  }
  return failure("the records are larger than the limit of 1024 MiB");
}

} // namespace heapwarden::report
