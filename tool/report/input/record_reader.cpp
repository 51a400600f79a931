#include "tool/report/input/record_reader.h"

#include "runtime/protocol/chunk_drawing.h"
#include "tool/report/input/json_input.h"
#include "tool/report/model/report_fields.h"
#include "tool/support/files.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

using heapwarden::protocol::RecordType;
using llvm::StringRef;

namespace heapwarden::report {
namespace {

constexpr uint64_t maxRecordsBytes = 1024 * mebibyte;

void readChunk(FieldReader &field, Finding &finding) {
  constexpr size_t numbersBeforeSample = 4;
  protocol::ChunkFacts chunk;
  std::vector<std::vector<int64_t>> parts;
  StringRef form;
  field(Field::Chunk, parts);
  field(Field::ChunkBytes, chunk.bytes);
  field(Field::InUse, chunk.inUse);
  field(Field::Form, form);
  if (parts.empty())
    return;
  chunk.form = form;
  chunk.blockBytes = finding.bytes;
  for (auto [numbers, part] : llvm::zip(parts, chunk.parts)) {
    if (numbers.size() < numbersBeforeSample ||
        numbers.size() > numbersBeforeSample + std::size(part.shown))
      return field.reject(Field::Chunk);
    part.offset = numbers[0];
    part.bytes = numbers[1];
    part.skipped = numbers[2];
    part.damaged = numbers[3];
    part.shownCount = numbers.size() - numbersBeforeSample;
    std::copy(numbers.begin() + numbersBeforeSample, numbers.end(), part.shown);
  }
  std::string text;
  drawChunk(chunk, text);
  for (StringRef line : llvm::split(StringRef(text).drop_back(), '\n'))
    finding.drawing.push_back(intern(line));
}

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
    uint64_t owner = 0, cause = 0, cycle = 0, follows = 0;
  };

  llvm::Error parseLine(StringRef text, size_t line) {
    llvm::Expected<llvm::json::Object> object = parseObject(text, line);
    if (!object)
      return object.takeError();
    FieldReader field(*object, /*holdsBytes=*/true);
    std::optional<RecordType> type;
    uint64_t id = 0;
    field(Field::Record, type);
    field(Field::Id, id);
    if (!type || (line == 1) != (type == RecordType::Process))
      field.reject(Field::Record);
    else
      readRecord(field, *type, id);
    return field.takeError(line);
  }

  void readRecord(FieldReader &field, RecordType type, uint64_t id) {
    switch (type) {
    case RecordType::Process:
      return readProcess(field);
    case RecordType::Module:
      return readModule(field, records.modules[id]);
    case RecordType::Event:
      return readEvent(field, records.events[id]);
    case RecordType::Finding:
      return readFinding(field, id);
    case RecordType::Spawn:
      return readSpawn(field);
    case RecordType::Ancestor:
      return readAncestor(field);
    case RecordType::Held:
      return readHeld(field);
    case RecordType::Sample:
      return readSample(field);
    case RecordType::Holders:
      return readHolders(field);
    case RecordType::Description:
      field(Field::Allocated, records.describedAllocation);
      return field(Field::Released, records.describedRelease);
    case RecordType::Crash:
      return readCrash(field, records.crash.emplace());
    }
  }

  void readProcess(FieldReader &field) {
    if (field.object.getInteger(wordFor(Field::Format)) != 1)
      field.reject(Field::Format);
    readWord(field, Field::State, records.state);
    readWord(field, Field::Allocator, records.allocator);
    readWord(field, Field::Threads, records.threads);
    readWord(field, Field::LeakScan, records.leakScan);
    field(Field::Forked, records.isForked);
    field(Field::SuppressionsFile, records.suppressionsFile);
    field(Field::IgnoredOptions, records.ignoredOptions);
    field(Field::Pid, records.pid);
    field(Field::LostChildren, records.lostChildren);
    field(Field::Command, records.command);
    field(Field::Cwd, records.cwd);
    field(Field::DefaultSuppressions, records.defaultSuppressions);
  }

  template <class T> static void readWord(FieldReader &field, Field name, T &value) {
    StringRef word;
    field(name, word);
    value = protocol::parseWord<T>(word.trim()).value_or(value);
  }

  void readSpawn(FieldReader &field) {
    SpawnRecord spawn;
    bool failed = false;
    field(Field::Pid, spawn.pid);
    field(Field::Command, spawn.command);
    field(Field::Failed, failed);
    if (!failed)
      records.spawns.push_back(std::move(spawn));
  }

  void readAncestor(FieldReader &field) {
    StringRef command;
    field(Field::Command, command);
    llvm::append_range(records.ancestors.emplace_back(), llvm::split(command, '\0'));
  }

  void readHeld(FieldReader &field) {
    HeldRecord held;
    field(Field::Released, held.released);
    field(Field::Holder, held.holder);
    field(Field::Allocated, held.leaked);
    field(Field::HolderOffset, held.offset);
    field(Field::Older, held.isOlder);
    if (records.events.contains(held.released) && records.events.contains(held.holder))
      records.held.push_back(held);
    else
      field.reject(Field::Released);
  }

  void readSample(FieldReader &field) {
    Sample &sample = records.samples.emplace_back();
    readWord(field, Field::Reason, sample.reason);
    field(Field::Time, sample.microseconds);
    field(Field::AllocatedBytes, sample.allocatedBytes);
    field(Field::Bytes, sample.bytes);
    field(Field::Blocks, sample.blocks);
    std::vector<std::vector<uint64_t>> sites;
    field(Field::Sites, sites);
    for (const std::vector<uint64_t> &site : sites)
      if (site.size() == 3 && records.events.contains(site[0]))
        records.usage[site[0]].push_back({records.samples.size() - 1, site[1], site[2]});
      else
        field.reject(Field::Sites);
  }

  void readHolders(FieldReader &field) {
    HoldersRecord record;
    field(Field::Chain, record.chain);
    field(Field::Region, record.region);
    field(Field::HolderModule, record.module);
    field(Field::HolderOffset, record.offset);
    if (record.chain.empty() ||
        !llvm::all_of(record.chain, [&](uint64_t id) { return records.events.contains(id); }))
      return field.reject(Field::Chain);
    // A search by another thread cannot name the frame that an earlier one has named.
    if (HoldersRecord &known = records.holders[record.chain.back()];
        record.module || known.chain != record.chain)
      known = record;
  }

  static void readModule(FieldReader &field, ModuleRecord &module) {
    field(Field::Path, module.path);
    field(Field::BuildId, module.buildId);
    field(Field::Unloaded, module.isUnloaded);
  }

  static void readEvent(FieldReader &field, EventRecord &record) {
    visitRecordedEvent(record.event, field);
    field(Field::Site, record.site);
    field(Field::Started, record.started);

    field(Field::System, record.inSystemHeader);
    std::vector<std::vector<uint64_t>> frames;
    field(Field::Frames, frames);
    for (const std::vector<uint64_t> &frame : frames)
      if (frame.size() == 2)
        record.frames.emplace_back(frame[0], frame[1]);
      else
        field.reject(Field::Frames);
  }

  static void readCrash(FieldReader &field, CrashRecord &record) {
    visitRecordedCrash(record.crash, field);
    field(Field::Accessed, record.event);
    // An address may have any 64 bits, and the usual reader caps numbers.
    if (const llvm::json::Value *value = field.object.get(wordFor(Field::Address)))
      record.crash.address = intern(
          "0x" + llvm::utohexstr(value->getAsUINT64().value_or(value->getAsInteger().value_or(0)),
                                 /*LowerCase=*/true));
  }

  void readFinding(FieldReader &field, uint64_t id) {
    FindingRecord record;
    record.id = id;
    readFindingFields(field, record.finding);
    readChunk(field, record.finding);
    StringRef test;
    field(Field::Test, test);
    if (!test.empty())
      record.finding.tests = {test};
    for (Role role : roles) {
      field(roleFields[role], record.events[role]);
      if (record.events[role] && !records.events.contains(record.events[role]))
        field.reject(roleFields[role]);
    }
    field(Field::Landmark, record.landmark);
    field(Field::Module, record.module);
    field(Field::HolderModule, record.holderModule);
    field(Field::VariableFile, record.variableFile);
    field(Field::VariableLine, record.variableLine);
    Links link;
    field(Field::Owner, link.owner);
    field(Field::CausedBy, link.cause);
    field(Field::Cycle, link.cycle);
    field(Field::Follows, link.follows);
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
      if (auto found = indexOfId.find(link.follows); found != indexOfId.end())
        finding.follows = found->second;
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
