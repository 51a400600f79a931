#include "runtime/finding/test_names.h"

#include "runtime/platform/own_memory.h"

#include <atomic>

namespace heapwarden {
namespace {

constexpr size_t mostNameBytes = 500;

/// A list from the latest test back. It only grows, so the leak scan can read it at any time.
struct Test {
  const char *name;
  uint32_t firstEpoch;
  uint32_t number;
  const Test *previous;
  /// A test further back, so that a search takes logarithmic time.
  const Test *skip;
};

constinit std::atomic<const Test *> latest = nullptr;

} // namespace

void noteTest(std::string_view name, uint32_t firstEpoch) {
  auto *test = createPermanent<Test>();
  if (!test)
    return;
  const Test *previous = latest;
  const uint32_t number = previous ? previous->number + 1 : 1;
  // It skips to its own number without the lowest bit.
  const Test *skip = previous;
  while (skip && skip->number > (number & (number - 1)))
    skip = skip->skip;
  *test = {name.empty() ? nullptr
                        : copyPermanent(name.data(), std::min(name.size(), mostNameBytes)),
           firstEpoch, number, previous, skip};
  latest = test;
}

const char *currentTest() {
  const Test *test = latest;
  return test ? test->name : nullptr;
}

const char *testOfEpoch(uint32_t epoch) {
  const Test *test = latest;
  while (test && test->firstEpoch > epoch)
    test = test->skip && test->skip->firstEpoch > epoch ? test->skip : test->previous;
  return test ? test->name : nullptr;
}

} // namespace heapwarden
