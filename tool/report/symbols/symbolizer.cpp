#include "tool/report/symbols/symbolizer.h"

#include "tool/report/model/cycles.h"
#include "tool/report/model/frames.h"
#include "tool/report/model/names.h"
#include "tool/report/model/source_file.h"
#include "tool/report/symbols/last_holders.h"
#include "tool/report/symbols/members.h"
#include "tool/report/symbols/modules.h"
#include "tool/report/symbols/test_cases.h"

using llvm::StringRef;

namespace heapwarden::report {
namespace {

constexpr size_t maxSourceLineBytes = 400;

/// The hooks that rewritten code inlines, and the runtime itself in a static link.
bool isOurs(const Frame &frame) {
  const StringRef name = qualifiedName(frame.function);
  return name.starts_with("__heapwarden") || name.starts_with("heapwarden::");
}

/// GCC may split a function, and gives the call of its rest a line that means nothing.
bool callsOwnPart(const Frame &frame, const Frame &callee) {
  return callee.function.contains(".part.") && !frame.function.contains(".part.") &&
         stem(frame.function) == stem(callee.function);
}

} // namespace

Symbolizer::Symbolizer(SystemDetail detail) : modules(std::make_unique<Modules>(detail)) {}
Symbolizer::~Symbolizer() = default;

static ModuleRecord moduleOf(const Records &records, uint64_t id) {
  const auto found = records.modules.find(id);
  return found == records.modules.end() ? ModuleRecord() : found->second;
}

/// The frames without the C library's outermost ones, whose debug information is slow to load.
static auto withoutStartUp(const EventRecord &record, const Records &records) {
  llvm::ArrayRef frames = record.frames;
  const auto inCLibrary = [&](size_t fromEnd) {
    return frames.size() > fromEnd + 1 &&
           isCLibrary(moduleOf(records, frames[frames.size() - 1 - fromEnd].first).path);
  };
  // Under the main thread's lies `_start`; a thread's end in two of the library's own.
  if (record.event.cut || !inCLibrary(1) || !(inCLibrary(0) || inCLibrary(2)))
    return frames;
  do
    frames = frames.drop_back();
  while (inCLibrary(0));
  return frames;
}

Event Symbolizer::symbolize(uint64_t id, const Records &records) {
  const EventRecord &record = records.events.at(id);
  Event event = record.event;
  event.type = readable(event.type);
  const auto frames = withoutStartUp(record, records);
  // A rewritten site makes no tail call into the runtime.
  StringRef arrivedIn = record.site.empty() ? functionOf(event) : "";
  for (auto [moduleId, address] : frames) {
    const ModuleRecord module = moduleOf(records, moduleId);
    const auto addFramesAt = [&](uint64_t at) {
      const std::vector<Frame> &found = modules->framesAt(module, at);
      for (const Frame &frame : found)
        if (!isOurs(frame) && (event.stack.empty() || !callsOwnPart(frame, event.stack.back())))
          event.stack.emplace_back(frame).isUnloaded = module.isUnloaded;
      arrivedIn = stem(found.back().function);
    };
    llvm::for_each(llvm::reverse(modules->jumpsAfter(module, address, arrivedIn)), addFramesAt);
    addFramesAt(address);
  }
  event.cut = !dropStartUp(event.stack) && frames.size() == record.frames.size();

  // Only an access has no form.
  if (event.form.empty() && !event.stack.empty() && event.stack.front().origin == Origin::User)
    event.stack.front().line = modules->accessLine(event.stack.front());

  Frame site;
  if (auto [file, line] = record.site.rsplit(':'); !line.getAsInteger(10, site.line)) {
    site.file = modules->realPath(records.cwd, file);
    site.origin = record.inSystemHeader ? Origin::System : originOf(site);
    anchorAtSite(event, site);
  }
  inferType(event);

  for (Frame &frame : event.stack)
    if (frame.origin == Origin::User)
      frame.statement = modules->statementAt(frame);
  return event;
}

void Symbolizer::findCaller(Event &event, Role role) {
  wrappers.mark(event, role);
  if (role != Allocated)
    return;
  for (size_t at = 0; at + 1 < event.stack.size() && event.type.empty(); ++at)
    if (event.stack[at].isWrapper) {
      const Conversion conversion = modules->conversionAt(event.stack[at + 1]);
      event.type = conversion.type;
      event.typeSize = conversion.size;
      event.typeFromCaller = !conversion.type.empty();
    }
  const Frame *place = event.place();
  if (!place || place->statement == 0 || event.isInContainer())
    return;
  const StringRef callee = event.calleeOf(*place);
  auto [entry, isNew] = members.try_emplace({place->file, place->line, callee});
  if (const SourceFile *file = isNew ? SourceFile::open(place->file) : nullptr)
    entry->second = memberAssignedAt(*file, *place, callee);
  event.member = entry->second;
}

void Symbolizer::addSource(Event &event) {
  if (const Frame *place = event.place(); place && place->origin == Origin::User)
    if (const SourceFile *source = SourceFile::open(place->file)) {
      StringRef line = source->line(place->line).take_front(maxSourceLineBytes).rtrim();
      line.consume_front("\xEF\xBB\xBF");
      event.source = line;
      event.fileDigest = source->digest();
      event.changedSinceBuild = modules->isNewer(*source, place->module);
    }
}

void Symbolizer::describeThread(const FindingRecord &record, const Records &records,
                                Finding &finding) {
  const auto *role = llvm::find_if(
      faultRoles, [&](Role each) { return finding.mainEvent() == &finding.event(each); });
  if (role == faultRoles.end())
    return;
  const uint64_t own = record.events[*role];
  // A test may start a thread that starts another. A record refers only to earlier ones.
  std::vector<uint64_t> starts;
  for (uint64_t id = own, start = 0;
       (start = records.events.at(id).started) < id && records.events.contains(start); id = start)
    starts.push_back(start);
  if (!starts.empty())
    finding.events[Started] = symbolize(starts.front(), records);
  if (!finding.tests.empty())
    return;

  // Ids rise with time. A thread that is older than the landmark may belong to a pool, and so work
  // for any test.
  std::vector<uint64_t> clues = starts;
  if (records.events.contains(record.landmark) &&
      (!starts.empty() || records.events.at(own).event.cut))
    clues.insert(starts.empty() || starts.back() < record.landmark ? clues.begin() : clues.end(),
                 record.landmark);
  StringRef test = testCaseOf(finding.event(*role));
  for (uint64_t id : clues)
    if (test.empty())
      test = testCaseOf(symbolize(id, records));
  if (!test.empty())
    finding.tests = {test};
}

void Symbolizer::describeVariables(const FindingRecord &record, const Records &records,
                                   Finding &finding) {
  Facts &facts = finding.facts;
  if (record.module) {
    const ModuleRecord module = moduleOf(records, record.module);
    finding.module = module.path;
    if (facts.offset && !finding.isAccess())
      finding.symbol = modules->variableAt(module, *facts.offset).first;
  }
  if (record.holderModule && facts.holderOffset) {
    const ModuleRecord module = moduleOf(records, record.holderModule);
    finding.holderModule = module.path;
    std::tie(finding.holderSymbol, facts.holderOffset) =
        modules->variableAt(module, *facts.holderOffset);
  }
  facts.variable = variableName(facts.variable, facts.region == Region::Stack);

  std::optional<Event> &declared = finding.events[Declared];
  Frame frame = declared && !declared->stack.empty() ? declared->stack.back() : Frame();
  const StringRef file = record.variableFile.empty()
                             ? frame.file
                             : modules->realPath(records.cwd, record.variableFile);
  const bool isFound =
      facts.region == Region::Stack && !facts.variable.empty() &&
      modules->moveToLocal(frame, facts.variable, finding.bytes, record.variableLine);
  // A local of an inlined function has a line, but not the file that the line is in.
  const SourceFile *source = SourceFile::open(file);
  if (!isFound && record.variableLine &&
      (!record.variableFile.empty() || !source ||
       source->line(record.variableLine).contains(facts.variable))) {
    frame.file = file;
    frame.line = record.variableLine;
    frame.origin = originOf(frame);
  }
  if (declared || !frame.file.empty())
    declared.emplace().stack = {frame};
}

std::vector<Finding> Symbolizer::findingsOf(const Records &records) {
  std::vector<Finding> findings;
  findings.reserve(records.findings.size());
  for (const FindingRecord &record : records.findings) {
    Finding &finding = findings.emplace_back(record.finding);
    for (Role role : roles)
      if (record.events[role])
        finding.events[role] = symbolize(record.events[role], records);
    describeThread(record, records, finding);
    if (finding.facts.thread == records.pid)
      finding.facts.thread = 0;
    describeVariables(record, records, finding);
    // A release in the wrong form is the fault of the line that makes it, even in a wrapper.
    const bool isWrongForm =
        finding.kind == Kind::MismatchedDealloc || finding.kind == Kind::WrongTypeDelete;
    for (Role role : roles)
      if (std::optional<Event> &event = finding.events[role]) {
        if (role == Allocated || role == Holder)
          findCaller(*event, Allocated);
        else if ((role == Released && !isWrongForm) || role == FirstReleased)
          findCaller(*event, Released);
        addSource(*event);
      }
  }
  resolveBackPointers(findings);
  addLastHolders(findings, records, *this);
  return findings;
}

Event Symbolizer::eventOf(uint64_t id, const Records &records, Role role) {
  Event event = symbolize(id, records);
  findCaller(event, role);
  addSource(event);
  return event;
}

ChainLink Symbolizer::rootOf(const HoldersRecord &record, const Records &records) {
  const ModuleRecord module = moduleOf(records, record.module);
  ChainLink root;
  if (record.region == Region::Stack) {
    root.kind = "frame";
    if (record.module)
      root.place = modules->framesAt(module, record.offset).back();
    root.name = root.place.function;
  } else if (record.region) {
    root.kind = "global";
    root.name = modules->variableAt(module, record.offset).first;
  } else {
    root.kind = "other";
  }
  return root;
}

std::optional<Crash> Symbolizer::crashOf(const Records &records) {
  if (!records.crash)
    return std::nullopt;
  Crash crash = records.crash->crash;
  if (records.events.contains(records.crash->event))
    crash.event = symbolize(records.crash->event, records);
  addSource(crash.event);
  return crash;
}

} // namespace heapwarden::report
