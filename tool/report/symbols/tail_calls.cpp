#include "tool/report/symbols/tail_calls.h"

#include "tool/report/model/names.h"
#include "tool/report/model/trail.h"

#include "llvm/DebugInfo/DWARF/DWARFCompileUnit.h"
#include "llvm/DebugInfo/DWARF/DWARFContext.h"
#include "llvm/Object/ObjectFile.h"

#include <map>

namespace dwarf = llvm::dwarf;
using llvm::DWARFDie;
using llvm::StringRef;

namespace heapwarden::report {
namespace {

struct Jump {
  uint64_t address;
  /// Empty for a jump through a pointer.
  StringRef callee;
};

/// Functions go by their linkage names, as the symbol table has them.
struct Unit {
  llvm::DenseMap<uint64_t, StringRef> calleeByReturnAddress;
  llvm::DenseMap<StringRef, std::vector<Jump>> jumpsByFunction;
};

StringRef nameOf(DWARFDie function) {
  return function ? function.getName(llvm::DINameKind::LinkageName) : "";
}

void addCallSite(Unit &unit, DWARFDie site) {
  const StringRef callee = nameOf(site.getAttributeValueAsReferencedDie(
      site.getTag() == dwarf::DW_TAG_call_site ? dwarf::DW_AT_call_origin
                                               : dwarf::DW_AT_abstract_origin));
  const uint64_t after =
      dwarf::toAddress(site.find({dwarf::DW_AT_call_return_pc, dwarf::DW_AT_low_pc}), 0);
  if (!site.find({dwarf::DW_AT_call_tail_call, dwarf::DW_AT_GNU_tail_call})) {
    if (llvm::isUInt<48>(after))
      unit.calleeByReturnAddress[after] = callee;
    return;
  }
  DWARFDie function = site;
  while (function && function.getTag() != dwarf::DW_TAG_subprogram)
    function = function.getParent();
  unit.jumpsByFunction[nameOf(function)].push_back(
      {dwarf::toAddress(site.find(dwarf::DW_AT_call_pc), after - 1), callee});
}

} // namespace

class TailCalls::Index {
public:
  explicit Index(const llvm::object::ObjectFile &module)
      : module(module),
        context(llvm::DWARFContext::create(module,
                                           llvm::DWARFContext::ProcessDebugRelocations::Ignore,
                                           nullptr, "", llvm::consumeError, llvm::consumeError)) {}

  const Unit &unitAt(uint64_t address) {
    llvm::DWARFCompileUnit *skeleton = context->getCompileUnitForCodeAddress(address);
    auto [entry, isNew] = units.try_emplace(skeleton);
    if (const DWARFDie top =
            isNew && skeleton ? skeleton->getNonSkeletonUnitDIE(false) : DWARFDie())
      for (const llvm::DWARFDebugInfoEntry &each : top.getDwarfUnit()->dies())
        if (each.getTag() == dwarf::DW_TAG_call_site ||
            each.getTag() == dwarf::DW_TAG_GNU_call_site)
          addCallSite(entry->second, {top.getDwarfUnit(), &each});
    return entry->second;
  }

  /// The jumps of a function that code in `caller` names.
  llvm::ArrayRef<Jump> jumpsOf(StringRef function, const Unit &caller) {
    if (function.empty())
      return {};
    const Unit *unit = &caller;
    if (!unit->jumpsByFunction.contains(function))
      if (const uint64_t address = addressOf(function))
        unit = &unitAt(address);
    const auto found = unit->jumpsByFunction.find(function);
    return found == unit->jumpsByFunction.end() ? llvm::ArrayRef<Jump>()
                                                : llvm::ArrayRef(found->second);
  }

private:
  /// The linker makes a hidden function local, so a local counts where no other has its name.
  uint64_t addressOf(StringRef function) {
    if (!addresses) {
      addresses.emplace();
      // An ELF table lists its locals first.
      for (const llvm::object::SymbolRef &symbol : module.symbols()) {
        const bool isGlobal = llvm::expectedToOptional(symbol.getFlags()).value_or(0) &
                              llvm::object::SymbolRef::SF_Global;
        const auto [entry, isNew] =
            addresses->try_emplace(llvm::expectedToOptional(symbol.getName()).value_or(""));
        entry->second =
            isNew || isGlobal ? llvm::expectedToOptional(symbol.getAddress()).value_or(0) : 0;
      }
    }
    return addresses->lookup(function);
  }

  const llvm::object::ObjectFile &module;
  std::unique_ptr<llvm::DWARFContext> context;
  std::map<const llvm::DWARFCompileUnit *, Unit> units;
  std::optional<llvm::DenseMap<StringRef, uint64_t>> addresses;
};

TailCalls::TailCalls(const llvm::object::ObjectFile &module)
    : index(std::make_unique<Index>(module)) {}
TailCalls::~TailCalls() = default;

llvm::SmallVector<uint64_t, 2> TailCalls::jumpsAfter(uint64_t address, StringRef arrivedIn) {
  const auto arrives = [&](StringRef callee) { return stem(demangled(callee)) == arrivedIn; };
  llvm::SmallVector<uint64_t, 2> found;
  const Unit *unit = &index->unitAt(address);
  StringRef callee = unit->calleeByReturnAddress.lookup(address + 1);
  while (found.size() < maxTailCalls && !arrives(callee)) {
    const llvm::ArrayRef<Jump> all = index->jumpsOf(callee, *unit);
    // A jump to a function with jumps of its own, or to an unknown one, may lead there too.
    const auto possible = llvm::to_vector(llvm::make_filter_range(all, [&](const Jump &jump) {
      return all.size() == 1 || jump.callee.empty() || arrives(jump.callee) ||
             !index->jumpsOf(jump.callee, index->unitAt(jump.address)).empty();
    }));
    if (possible.size() != 1)
      break;
    found.push_back(possible.front().address);
    callee = possible.front().callee;
    unit = &index->unitAt(found.back());
  }
  return found;
}

} // namespace heapwarden::report
