#include "runtime/check/variables/global_variables.h"

#include "runtime/check/variables/variable_loops.h"
#include "runtime/finding/region.h"
#include "runtime/platform/lock.h"
#include "runtime/platform/vector.h"

namespace heapwarden {
namespace {

using Globals = std::span<const GlobalVariable>;
constinit LastingVector<Globals> registered;

bool isPadded(const GlobalVariable &global) {
  return global.start && (global.start | global.paddedSize) % granuleBytes == 0 &&
         global.size <= global.paddedSize;
}

Range paddingOf(const GlobalVariable &global) {
  return {roundDown(global.start + global.size, granuleBytes), global.start + global.paddedSize};
}

/// The global that holds the address, padding included, or the next one if the access began just
/// before it.
std::optional<GlobalVariable> globalNear(Address poisoned, Address start) {
  const Locked locked(Lock::Threads);
  const GlobalVariable *before = nullptr;
  const GlobalVariable *after = nullptr;
  for (const Globals globals : registered) {
    for (const GlobalVariable &global : globals) {
      if (Range{global.start, global.start + global.paddedSize}.contains(poisoned))
        before = &global;
      else if (global.start > poisoned && (!after || global.start < after->start))
        after = &global;
    }
  }
  if (!before)
    return {};
  const Address end = before->start + before->size;
  return after && start > end && 2 * (after->start - start) < start - end ? *after : *before;
}

void reportGlobal(Kind kind, const GlobalVariable &global, Address poisoned, const BadAccess &bad,
                  Event &accessed) {
  Finding finding = findingAbout(kind, {}, global.start, bad, accessed);
  finding.variable = global.start;
  const Region region = isKnown(finding) ? Region{} : regionOf(global.start);
  finding.module = region.module;
  finding.add(Field::Region, region.kind);
  finding.add(Field::Bytes, global.size);
  finding.add(Field::Variable, global.name);
  finding.add(Field::VariableFile, global.location ? global.location->file : global.sourceFile);
  if (global.location)
    finding.add(Field::VariableLine, global.location->line);
  reportInVariable(finding, poisoned);
}

} // namespace

void registerGlobals(Globals globals) {
  for (const GlobalVariable &global : globals) {
    if (!isPadded(global))
      continue;
    poison(paddingOf(global), Poison::AfterGlobal);
    unpoison({paddingOf(global).begin, global.start + global.size});
  }
  const Locked locked(Lock::Threads);
  registered.push(globals);
}

void unregisterGlobals(Globals globals) {
  for (const GlobalVariable &global : globals)
    if (isPadded(global))
      clearShadow({global.start, global.start + global.paddedSize});
  const Locked locked(Lock::Threads);
  // Modules end in the reverse order of their starts, so the search is short.
  for (size_t index = registered.size(); index--;) {
    if (registered[index].data() == globals.data()) {
      registered[index] = registered.back();
      registered.pop();
      return;
    }
  }
}

bool judgeNearGlobal(Address poisoned, const BadAccess &bad, Event &accessed) {
  if (countIfRunningOn(poisoned, accessed))
    return true;
  const std::optional<GlobalVariable> global = globalNear(poisoned, bad.bytes.begin);
  if (!global) {
    *shadowOf(poisoned) = 0;
    return false;
  }
  reportGlobal(bad.bytes.begin < global->start ? Kind::Underrun : Kind::Overrun, *global, poisoned,
               bad, accessed);
  return true;
}

bool reportInGlobal(Kind kind, Address poisoned, const BadAccess &bad, Event &accessed) {
  const std::optional<GlobalVariable> global = globalNear(poisoned, poisoned);
  if (global)
    reportGlobal(kind, *global, poisoned, bad, accessed);
  return global.has_value();
}

} // namespace heapwarden
