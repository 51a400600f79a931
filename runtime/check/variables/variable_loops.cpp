#include "runtime/check/variables/variable_loops.h"

#include "runtime/check/nearest_block.h"

namespace heapwarden {
namespace {

struct LastHit {
  const Event *accessed = nullptr;
  Kind kind{};
  Address variable = 0;
  /// Inverted, or the leak scan would take it for a reference to a fiber's stack.
  Address poisoned = 0;
};
constinit thread_local LastHit lastHit;

} // namespace

void reportInVariable(const Finding &finding, Address poisoned) {
  if (finding.kind == Kind::Overrun || finding.kind == Kind::Underrun)
    lastHit = {finding.accessed, finding.kind, finding.variable, ~poisoned};
  report(finding);
}

bool countIfRunningOn(Address poisoned, Event &accessed) {
  if (lastHit.accessed != &accessed || !isNextStep(~lastHit.poisoned, poisoned))
    return false;
  Finding repeat(lastHit.kind);
  repeat.accessed = &accessed;
  repeat.variable = lastHit.variable;
  if (!isKnown(repeat))
    return false;
  reportInVariable(repeat, poisoned);
  return true;
}

} // namespace heapwarden
