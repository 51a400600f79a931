#include "runtime/calls/callee.h"

#include "runtime/calls/call.h"

#include <atomic>
#include <utility>

asm(HEAPWARDEN_DETOUR("heapwardenDetour", "heapwardenDecide"));

namespace heapwarden::calls {
namespace {

constinit Callee *firstEarly = nullptr;

Address settle(Callee &callee, Address entry) {
  std::atomic_ref(callee.entry).store(pointerTo<void()>(entry), std::memory_order_release);
  return entry;
}

bool bindPartner(Callee &partner) {
  const Definition definition = findDefinition(*partner.row);
  partner.next = definition.address;
  return definition.isGenuine;
}

void startCheckingCalls() {
  startAccessChecks();
  for (Callee *callee = firstEarly; callee; callee = callee->nextEarly)
    *callee = {heapwardenDetour, 0, callee->nextEarly, true, callee->row};
}

// Sorts before the constructor in entry/process.cpp, by name and by its place in the link.
[[gnu::used, gnu::section(".init_array.0")]] constinit auto *const startEntry = startCheckingCalls;

} // namespace

extern "C" [[gnu::used]] Address heapwardenDecide(SavedCall &saved, Callee &callee) {
  const Row &row = *callee.row;
  Address next = callee.next;
  if (!next || !row.before) {
    const Definition definition = findDefinition(row);
    next = definition.address;
    if (!hasShadow && !std::exchange(callee.isEarly, true))
      callee.nextEarly = std::exchange(firstEarly, &callee);
    if (!hasShadow || !definition.isGenuine || (row.partner && !bindPartner(*row.partner)))
      return definition.isLasting ? settle(callee, next) : next;
    if (definition.isLasting)
      callee.next = next;
    if (!row.before)
      return settle(callee, row.wrapper());
  }
  Call call{{}, row.name, next, {addressOf(&saved + 1), saved.callersBp}};
  __builtin_memcpy(call.words, saved.words, sizeof call.words);
  row.before(call, saved);
  return next;
}

} // namespace heapwarden::calls
