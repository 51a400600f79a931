#include "tool/report/symbols/symbolizer.h"

#include "tool/report/model/cycles.h"
#include "tool/report/model/frames.h"
#include "tool/report/model/names.h"
#include "tool/report/model/source_file.h"
#include "tool/report/symbols/captured_reads.h"
#include "tool/report/symbols/conversions.h"
#include "tool/report/symbols/tail_calls.h"
#include "tool/report/symbols/test_cases.h"
#include "tool/support/files.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/DebugInfo/Symbolize/Symbolize.h"
#include "llvm/Object/BuildID.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/FileSystem.h"

#include <unordered_map>

using llvm::StringRef;

namespace heapwarden::report {
namespace {

constexpr size_t maxSourceLineBytes = 400;

StringRef known(const std::string &name) {
  return name == llvm::DILineInfo::BadString ? StringRef() : StringRef(name);
}

/// The hooks that rewritten code inlines, and the runtime itself in a static link.
bool isOurs(const Frame &frame) {
  const StringRef name = qualifiedName(frame.function);
  return name.starts_with("__heapwarden") || name.starts_with("heapwarden::");
}

llvm::symbolize::LLVMSymbolizer::Options symbolizerOptions() {
  llvm::symbolize::LLVMSymbolizer::Options options;
  options.Demangle = false;
  return options;
}

} // namespace

class Symbolizer::Modules {
public:
  /// The frames at one address, inlined ones first.
  const std::vector<Frame> &framesAt(const ModuleRecord &record, uint64_t address) {
    Module &module = open(record);
    auto [entry, isNew] = module.frames.try_emplace(address);
    std::vector<Frame> &frames = entry->second;
    if (!isNew)
      return frames;
    if (module.tailCalls)
      frames = lookUp(record.path, address);
    if (frames.empty())
      frames.emplace_back();
    for (Frame &frame : frames) {
      frame.module = record.path;
      frame.address = address;
      frame.origin = originOf(frame);
      frame.isStripped = module.isStripped && frame.line == 0;
    }
    return frames;
  }

  /// The addresses of the tail calls between the call at `address` and the function `arrivedIn`.
  llvm::ArrayRef<uint64_t> jumpsAfter(const ModuleRecord &record, uint64_t address,
                                      StringRef arrivedIn) {
    Module &module = open(record);
    auto [entry, isNew] = module.jumps.try_emplace({address, arrivedIn});
    if (isNew && module.tailCalls && !arrivedIn.empty() && !isSystemLibrary(record.path))
      entry->second = module.tailCalls->jumpsAfter(address, arrivedIn);
    return entry->second;
  }

  /// The name of the global at an address, and the offset in it.
  std::pair<StringRef, int64_t> variableAt(const ModuleRecord &record, uint64_t address) {
    if (!open(record).tailCalls)
      return {};
    const std::optional<llvm::DIGlobal> global = llvm::expectedToOptional(
        symbolizer.symbolizeData(record.path.str(), {address, undefinedSection}));
    if (!global || address - global->Start >= global->Size)
      return {};
    return {intern(demangled(known(global->Name))), address - global->Start};
  }

  /// Moves a frame to the declaration of its local, if the debug information has just one such.
  /// `line` is 0 if unknown: GCC records none for a local that follows a line marker.
  bool moveToLocal(Frame &frame, StringRef name, uint64_t size, unsigned line) {
    if (!current.contains(frame.module))
      return false;
    std::vector<llvm::DILocal> locals =
        llvm::expectedToOptional(
            symbolizer.symbolizeFrame(frame.module.str(), {frame.address, undefinedSection}))
            .value_or(std::vector<llvm::DILocal>());
    llvm::erase_if(locals, [&](const llvm::DILocal &local) {
      return local.Name != name || local.Size.value_or(size) != size || local.DeclFile.empty() ||
             (line && local.DeclLine != line);
    });
    if (locals.empty() || llvm::any_of(locals, [&](const llvm::DILocal &local) {
          return local.DeclLine != locals.front().DeclLine;
        }))
      return false;
    const llvm::DILocal &local = locals.front();
    if (local.FunctionName != stem(frame.function))
      frame.function = intern(local.FunctionName);
    frame.file = realPath(currentFolder(), local.DeclFile);
    frame.line = local.DeclLine;
    frame.origin = originOf(frame);
    return true;
  }

  unsigned accessLine(const Frame &frame) {
    const Module *module = current.lookup(frame.module);
    auto [entry, isNew] = accessLines.try_emplace({module, frame.address}, frame.line);
    if (isNew && module)
      entry->second = lineOfAccess(*module->file.getBinary(), frame);
    return entry->second;
  }

  Conversion conversionAt(const Frame &frame) {
    Module *module = current.lookup(frame.module);
    if (module && !module->conversions)
      module->conversions.emplace(*module->file.getBinary());
    return module ? module->conversions->at(frame) : Conversion();
  }

  /// Whether a source file is newer than the module that it went into, where that is known.
  bool isNewer(const SourceFile &source, StringRef module) const {
    const Module *found = current.lookup(module);
    return found && source.modified() > found->built;
  }

  uint32_t statementAt(const Frame &frame) {
    auto [entry, isNew] = statements.try_emplace({frame.module, frame.file, frame.line});
    if (isNew)
      if (const SourceFile *source = SourceFile::open(frame.file);
          source && !isNewer(*source, frame.module))
        entry->second = source->statementDigest(frame.line);
    return entry->second;
  }

  /// A path as the compiler saw it. A relative one, which a prefix map leaves, is looked for from
  /// `folder` upwards, and stays as it is if it is not found.
  StringRef realPath(StringRef folder, StringRef path) {
    StringRef &real = realPaths[{folder, intern(path)}];
    // Debug information puts the mapped build folder in front of it.
    for (StringRef rest = path; real.empty() && !rest.empty(); rest = rest.split('/').second)
      if (const StringRef base = rest.starts_with("/") ? "/" : folderHolding(folder, rest);
          !base.empty())
        real = intern(resolve(base, rest));
    if (real.empty())
      real = intern(path);
    return real;
  }

private:
  static constexpr uint64_t undefinedSection = llvm::object::SectionedAddress::UndefSection;

  struct Module {
    llvm::object::OwningBinary<llvm::object::ObjectFile> file;
    /// Present only if the file is still the one that ran.
    std::optional<TailCalls> tailCalls;
    std::optional<Conversions> conversions;
    llvm::sys::TimePoint<> built;
    bool isStripped = false;
    std::map<std::pair<uint64_t, StringRef>, llvm::SmallVector<uint64_t, 2>> jumps;
    std::unordered_map<uint64_t, std::vector<Frame>> frames;
  };

  Module &open(const ModuleRecord &record) {
    auto [entry, isNew] = modules.try_emplace({record.path, record.buildId});
    llvm::sys::fs::file_status status;
    if (!isNew || llvm::sys::fs::status(record.path, status) || !is_regular_file(status))
      return entry->second;
    Module &module = entry->second;
    auto file = llvm::expectedToOptional(llvm::object::ObjectFile::createObjectFile(record.path));
    if (file && (record.buildId.empty() || record.buildId.equals_insensitive(llvm::toHex(
                                               llvm::object::getBuildID(file->getBinary()))))) {
      module.file = std::move(*file);
      module.tailCalls.emplace(*module.file.getBinary());
      module.built = status.getLastModificationTime();
      module.isStripped = module.file.getBinary()->symbols().empty();
      current[record.path] = &module;
    }
    return module;
  }

  std::vector<Frame> lookUp(StringRef module, uint64_t address) {
    const std::optional<llvm::DIInliningInfo> found = llvm::expectedToOptional(
        symbolizer.symbolizeInlinedCode(module.str(), {address, undefinedSection}));
    std::vector<Frame> frames;
    for (unsigned index = 0; found && index < found->getNumberOfFrames(); ++index) {
      const llvm::DILineInfo &info = found->getFrame(index);
      Frame &frame = frames.emplace_back();
      frame.function = intern(demangled(known(info.FunctionName)));
      frame.line = info.Line;
      // Without line tables, the symbol table may still give a bare file name.
      if (info.Line != 0 || StringRef(info.FileName).contains('/'))
        frame.file = realPath(isSystemLibrary(module) ? "" : currentFolder(), known(info.FileName));
    }
    return frames;
  }

  /// It asks no debuginfod server unless it is given a fetcher that does.
  llvm::symbolize::LLVMSymbolizer symbolizer{symbolizerOptions()};
  std::map<std::pair<StringRef, StringRef>, Module> modules;
  /// The modules whose files are still the ones that ran.
  llvm::DenseMap<StringRef, Module *> current;
  std::map<std::pair<const Module *, uint64_t>, unsigned> accessLines;
  llvm::DenseMap<std::pair<StringRef, StringRef>, StringRef> realPaths;
  llvm::DenseMap<std::tuple<StringRef, StringRef, unsigned>, uint32_t> statements;
};

Symbolizer::Symbolizer() : modules(std::make_unique<Modules>()) {}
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
        if (!isOurs(frame))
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
  const EventRecord *event = &records.events.at(record.events[*role]);
  StringRef test = finding.tests.empty() ? testCaseOf(finding.event(*role)) : finding.tests.front();
  // A test may start a thread that starts another. A record refers only to earlier ones.
  for (uint64_t id = record.events[*role];
       event->started < id && records.events.contains(event->started);) {
    id = event->started;
    event = &records.events.at(id);
    Event start = symbolize(id, records);
    if (test.empty())
      test = testCaseOf(start);
    if (!finding.events[Started])
      finding.events[Started] = std::move(start);
    if (!test.empty())
      break;
  }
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
