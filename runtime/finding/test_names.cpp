#include "runtime/finding/test_names.h"

#include "runtime/platform/own_memory.h"

#include <atomic>

namespace heapwarden {
namespace {

constexpr size_t mostNameBytes = 500;

/// A list from the latest test back. It only grows, so the leak scan can read it at any time.
struct Entry {
  Test test;
  uint32_t firstEpoch;
  uint32_t number;
  const Entry *previous;
  /// An entry further back, so that a search takes logarithmic time.
  const Entry *skip;
};

constinit std::atomic<const Entry *> latest = nullptr;

void append(Test test, uint32_t firstEpoch) {
  auto *entry = createPermanent<Entry>();
  if (!entry)
    return;
  const Entry *previous = latest;
  const uint32_t number = previous ? previous->number + 1 : 1;
  // It skips to its own number without the lowest bit.
  const Entry *skip = previous;
  while (skip && skip->number > (number & (number - 1)))
    skip = skip->skip;
  *entry = {test, firstEpoch, number, previous, skip};
  latest = entry;
}

const Test *testIn(const Entry *entry) {
  return entry && (entry->test.name || entry->test.landmark) ? &entry->test : nullptr;
}

} // namespace

void noteTest(std::string_view name, uint32_t firstEpoch) {
  append(
      {name.empty() ? nullptr : copyPermanent(name.data(), std::min(name.size(), mostNameBytes))},
      firstEpoch);
}

void noteLandmark(Event &landmark, uint32_t firstEpoch) {
  append({nullptr, &landmark}, firstEpoch);
}

const Test *currentTest() { return testIn(latest); }

const Test *testOfEpoch(uint32_t epoch) {
  const Entry *entry = latest;
  while (entry && entry->firstEpoch > epoch)
    entry = entry->skip && entry->skip->firstEpoch > epoch ? entry->skip : entry->previous;
  return testIn(entry);
}

} // namespace heapwarden
