// What the files of programs and libraries say about their addresses.
#pragma once

#include "tool/report/model/records.h"
#include "tool/report/model/source_file.h"
#include "tool/report/symbols/conversions.h"
#include "tool/report/symbols/symbolizer.h"
#include "tool/report/symbols/tail_calls.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/DebugInfo/Symbolize/Symbolize.h"
#include "llvm/Object/ObjectFile.h"

#include <unordered_map>

namespace heapwarden::report {

class Modules {
public:
  explicit Modules(SystemDetail detail);

  /// The frames at one address, inlined ones first.
  const std::vector<Frame> &framesAt(const ModuleRecord &record, uint64_t address);

  /// The addresses of the tail calls between the call at `address` and the function `arrivedIn`.
  llvm::ArrayRef<uint64_t> jumpsAfter(const ModuleRecord &record, uint64_t address,
                                      llvm::StringRef arrivedIn);

  /// The name of the global at an address, and the offset in it.
  std::pair<llvm::StringRef, int64_t> variableAt(const ModuleRecord &record, uint64_t address);

  /// Moves a frame to the declaration of its local, if the debug information has just one such.
  /// `line` is 0 if unknown: GCC records none for a local that follows a line marker.
  bool moveToLocal(Frame &frame, llvm::StringRef name, uint64_t size, unsigned line);

  unsigned accessLine(const Frame &frame);

  Conversion conversionAt(const Frame &frame);

  /// Whether a source file is newer than the module that it went into, where that is known.
  bool isNewer(const SourceFile &source, llvm::StringRef module) const;

  uint32_t statementAt(const Frame &frame);

  /// A path as the compiler saw it. A relative one, which a prefix map leaves, is looked for from
  /// `folder` upwards, and stays as it is if it is not found.
  llvm::StringRef realPath(llvm::StringRef folder, llvm::StringRef path);

private:
  static constexpr uint64_t undefinedSection = llvm::object::SectionedAddress::UndefSection;

  struct Module {
    llvm::object::OwningBinary<llvm::object::ObjectFile> file;
    /// Present only if the file is still the one that ran.
    std::optional<TailCalls> tailCalls;
    std::optional<Conversions> conversions;
    llvm::sys::TimePoint<> built;
    bool isStripped = false;
    std::map<std::pair<uint64_t, llvm::StringRef>, llvm::SmallVector<uint64_t, 2>> jumps;
    std::unordered_map<uint64_t, std::vector<Frame>> frames;
  };

  Module &open(const ModuleRecord &record);

  std::vector<Frame> lookUp(llvm::StringRef module, uint64_t address);

  /// These ask no debuginfod server unless they are given a fetcher that does.
  llvm::symbolize::LLVMSymbolizer symbolizer, systemSymbolizer;
  std::map<std::pair<llvm::StringRef, llvm::StringRef>, Module> modules;
  /// The modules whose files are still the ones that ran.
  llvm::DenseMap<llvm::StringRef, Module *> current;
  std::map<std::pair<const Module *, uint64_t>, unsigned> accessLines;
  llvm::DenseMap<std::pair<llvm::StringRef, llvm::StringRef>, llvm::StringRef> realPaths;
  llvm::DenseMap<std::tuple<llvm::StringRef, llvm::StringRef, unsigned>, uint32_t> statements;
};

} // namespace heapwarden::report
