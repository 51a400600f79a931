#include "runtime/check/release/pool_objects.h"

#include "runtime/platform/own_memory.h"

namespace heapwarden {
namespace {

constexpr unsigned tableBits = 15;

/// The address's low bits, and below them the event's id.
using Entry = std::atomic<uint64_t>;
constinit std::atomic<Entry *> table = nullptr;

/// Neighbours in a pool are neighbours here, and share cache lines.
Entry &entryIn(Entry *entries, Address object) {
  return entries[(object / 16 + hashSlot(object >> (tableBits + 4), tableBits)) %
                 (size_t{1} << tableBits)];
}

} // namespace

void rememberPoolObject(Address object, const Event &origin) {
  if (!table)
    table = static_cast<Entry *>(allocatePermanent(sizeof(Entry) << tableBits));
  if (Entry *entries = table)
    entryIn(entries, object).store(object << eventIdBits | origin.id, std::memory_order_relaxed);
}

Event *takePoolObject(Address object) {
  Entry *entries = table;
  if (!entries)
    return nullptr;
  Entry &entry = entryIn(entries, object);
  const uint64_t id = entry.load(std::memory_order_relaxed) ^ object << eventIdBits;
  if (id == 0 || id >> eventIdBits)
    return nullptr;
  entry.store(0, std::memory_order_relaxed);
  return &eventWithId(id);
}

} // namespace heapwarden
