#include "tool/report/symbols/modules.h"

#include "tool/report/model/frames.h"
#include "tool/report/model/names.h"
#include "tool/report/symbols/captured_reads.h"
#include "tool/support/files.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/BuildID.h"
#include "llvm/Support/FileSystem.h"

using llvm::StringRef;

namespace heapwarden::report {
namespace {

StringRef known(const std::string &name) {
  return name == llvm::DILineInfo::BadString ? StringRef() : StringRef(name);
}

llvm::symbolize::LLVMSymbolizer::Options optionsFor(SystemDetail detail) {
  llvm::symbolize::LLVMSymbolizer::Options options;
  options.Demangle = false;
  // With an empty list, LLVM would search its default folder.
  if (detail == SystemDetail::ExportedNames)
    options.DebugFileDirectory = {"/dev/null"};
  return options;
}

} // namespace

Modules::Modules(SystemDetail detail)
    : symbolizer(optionsFor(SystemDetail::Lines)), systemSymbolizer(optionsFor(detail)) {}

const std::vector<Frame> &Modules::framesAt(const ModuleRecord &record, uint64_t address) {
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

llvm::ArrayRef<uint64_t> Modules::jumpsAfter(const ModuleRecord &record, uint64_t address,
                                             StringRef arrivedIn) {
  Module &module = open(record);
  auto [entry, isNew] = module.jumps.try_emplace({address, arrivedIn});
  if (isNew && module.tailCalls && !arrivedIn.empty() && !isSystemLibrary(record.path))
    entry->second = module.tailCalls->jumpsAfter(address, arrivedIn);
  return entry->second;
}

std::pair<StringRef, int64_t> Modules::variableAt(const ModuleRecord &record, uint64_t address) {
  if (!open(record).tailCalls)
    return {};
  const std::optional<llvm::DIGlobal> global = llvm::expectedToOptional(
      symbolizer.symbolizeData(record.path.str(), {address, undefinedSection}));
  if (!global || address - global->Start >= global->Size)
    return {};
  return {intern(demangled(known(global->Name))), address - global->Start};
}

bool Modules::moveToLocal(Frame &frame, StringRef name, uint64_t size, unsigned line) {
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

unsigned Modules::accessLine(const Frame &frame) {
  const Module *module = current.lookup(frame.module);
  auto [entry, isNew] = accessLines.try_emplace({module, frame.address}, frame.line);
  if (isNew && module)
    entry->second = lineOfAccess(*module->file.getBinary(), frame);
  return entry->second;
}

Conversion Modules::conversionAt(const Frame &frame) {
  Module *module = current.lookup(frame.module);
  if (module && !module->conversions)
    module->conversions.emplace(*module->file.getBinary());
  return module ? module->conversions->at(frame) : Conversion();
}

bool Modules::isNewer(const SourceFile &source, StringRef module) const {
  const Module *found = current.lookup(module);
  return found && source.modified() > found->built;
}

uint32_t Modules::statementAt(const Frame &frame) {
  auto [entry, isNew] = statements.try_emplace({frame.module, frame.file, frame.line});
  if (isNew)
    if (const SourceFile *source = SourceFile::open(frame.file);
        source && !isNewer(*source, frame.module))
      entry->second = source->statementDigest(frame.line);
  return entry->second;
}

StringRef Modules::realPath(StringRef folder, StringRef path) {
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

Modules::Module &Modules::open(const ModuleRecord &record) {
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

std::vector<Frame> Modules::lookUp(StringRef module, uint64_t address) {
  const std::optional<llvm::DIInliningInfo> found = llvm::expectedToOptional(
      (isSystemLibrary(module) ? systemSymbolizer : symbolizer)
          .symbolizeInlinedCode(module.str(), {address, undefinedSection}));
  std::vector<Frame> frames;
  for (unsigned index = 0; found && index < found->getNumberOfFrames(); ++index) {
    const llvm::DILineInfo &info = found->getFrame(index);
    const StringRef function = intern(demangled(known(info.FunctionName)));
    // Where GCC has split a function and joined it again, the heading seems to call the rest.
    if (index > 0 && info.Line == info.StartLine && frames.back().line > info.Line &&
        found->getFrame(index - 1).StartLine == info.StartLine &&
        stem(frames.back().function) == stem(function))
      continue;
    Frame &frame = frames.emplace_back();
    frame.function = function;
    frame.line = info.Line;
    // Without line tables, the symbol table may still give a bare file name.
    if (info.Line != 0 || StringRef(info.FileName).contains('/'))
      frame.file = realPath(isSystemLibrary(module) ? "" : currentFolder(), known(info.FileName));
  }
  return frames;
}

} // namespace heapwarden::report
