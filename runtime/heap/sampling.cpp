#include "runtime/heap/sampling.h"

#include "runtime/heap/shadow.h"
#include "runtime/platform/options.h"

#include <atomic>

namespace heapwarden::sampling {
namespace {

constexpr uint32_t earlyBlocksOfStack = 4;
/// Without sweeps, more blocks need the longer quarantine: all of a short run's.
constexpr uint32_t earlyBlocksOfStackWithoutSweeps = 32;
constexpr size_t earlyBlocksOfProcess = 16384;

/// A guarded block costs about as much as 400 others, and takes one grant. Where instrumentation
/// checks the program, guard pages serve only its libraries, and get less.
constexpr size_t firstGrants = 1000;
constexpr size_t firstGrantsIfInstrumented = 128;
constexpr size_t blocksPerEarnedGrant = 65536;
/// Fresh pages cost too: a block takes one more grant for each so many bytes.
constexpr size_t bytesPerGrant = 64 * kibibyte;
constexpr size_t largestGuarded = 32 * mebibyte;

/// Each call of realloc earns this much copying, and unused earnings add up to the second.
constexpr size_t bytesMovedPerCall = 4 * kibibyte;
constexpr size_t mostBytesToMove = 64 * mebibyte;
constexpr size_t largestMovedWithoutSweeps = mebibyte;

// A lost count does no harm, so none of these needs an atomic sum.
constinit std::atomic<size_t> blocksSoFar = 0;
constinit std::atomic<size_t> grantsSpent = 0;
constinit thread_local size_t bytesMoved = 0;

void add(std::atomic<size_t> &counter, size_t amount) {
  counter.store(counter.load(std::memory_order_relaxed) + amount, std::memory_order_relaxed);
}

} // namespace

void countBlocks(size_t count) { add(blocksSoFar, count); }

bool staysEarly(uint32_t blocksOfStack, bool hadGuardPages) {
  if (hasShadow)
    return hadGuardPages || blocksOfStack < earlyBlocksOfStack;
  return blocksOfStack < earlyBlocksOfStackWithoutSweeps || blocksSoFar < earlyBlocksOfProcess;
}

bool grantsGuardPages(const GuardRequest &request) {
  const size_t first = hasInstrumentedCode ? firstGrantsIfInstrumented : firstGrants;
  // A stack's later blocks get guard pages only while most of the budget is unspent.
  const bool isFirst = request.blocksOfStack < earlyBlocksOfStack;
  const size_t budget = (isFirst ? first : first / 4) + blocksSoFar / blocksPerEarnedGrant;
  const size_t cost = 1 + request.size / bytesPerGrant;
  // Each live one holds a page and two kernel mappings. Half are kept for the user's own lines.
  const size_t mostLive = request.isUsersLine ? 2 * first : first;
  // A recursion's first blocks are the top of its tree, and all guarded ones share one cache set.
  const uint32_t ofLine = request.guardedOfLine * (hasInstrumentedCode ? 4 : 1);
  if (!hasShadow || std::max(request.blocksOfStack, ofLine) >= options.guardPages ||
      request.size > (isFirst ? largestGuarded : bytesPerGrant) || request.guardedNow >= mostLive ||
      grantsSpent + cost > budget)
    return false;
  add(grantsSpent, cost);
  return true;
}

bool movesOnRealloc(size_t size, bool isEarly) {
  if (!hasShadow)
    return isEarly && size <= largestMovedWithoutSweeps;
  bytesMoved -= std::min(bytesMoved, bytesMovedPerCall);
  if (bytesMoved + size > mostBytesToMove)
    return false;
  bytesMoved += size;
  return true;
}

} // namespace heapwarden::sampling
