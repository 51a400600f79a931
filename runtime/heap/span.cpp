#include "runtime/heap/span.h"

#include "runtime/base/list.h"
#include "runtime/platform/lock.h"
#include "runtime/platform/own_memory.h"

namespace heapwarden {
namespace {

// Spans are never unmapped, so a lookup that races with a release reads stale data, never none.
constinit List<Span> spares;

} // namespace

Span *createSpan() {
  {
    const Locked locked(Lock::Memory);
    if (Span *spare = spares.popFront())
      return new (spare) Span;
  }
  return createPermanent<Span>();
}

void destroySpan(Span *span) {
  span->record.store({});
  const Locked locked(Lock::Memory);
  spares.pushFront(span);
}

bool addSpareSpan() {
  Span *span = createPermanent<Span>();
  if (span)
    destroySpan(span);
  return span != nullptr;
}

} // namespace heapwarden
