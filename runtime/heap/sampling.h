// Every choice of which blocks get a dearer check, and how often dear work is done. All go by
// counts, never by the clock, so a faster machine gives the same findings.
#pragma once

#include "runtime/platform/processor.h"

#include <algorithm>

namespace heapwarden::sampling {

/// Counts blocks, in the batches in which threads take them.
void countBlocks(size_t count);

/// The profile puts here what is to be done when a thread has taken a batch of slots, or has made
/// or enlarged a large block.
using BytesCounter = void (*)(size_t bytes);
inline constinit BytesCounter afterTaking = [](size_t) {};

/// Set once the compiler's instrumentation is known to check some of the program.
inline constinit bool hasInstrumentedCode = false;

// A stack's first blocks are *early*. They take the slow path, which may give them guard pages and
// clears their addresses from dead frames. Without sweeps they also wait in a longer quarantine.

/// Whether a stack's next block is still early, given how its last one was placed.
bool staysEarly(uint32_t blocksOfStack, bool hadGuardPages);

struct GuardRequest {
  size_t size;
  uint32_t blocksOfStack;
  /// For a recursive stack, the guarded blocks of all stacks from its line; otherwise 0.
  uint32_t guardedOfLine;
  bool isUsersLine;
  size_t guardedNow;
};
/// Saying yes spends the budget.
bool grantsGuardPages(const GuardRequest &request);
/// An access to a guard page is let through as a single step so often; then the page stays open.
constexpr uint32_t mostStepsPerBlock = 256;

/// Whether realloc moves a block that could stay, so that a pointer to the old one is seen to be
/// stale. Saying yes spends the budget.
bool movesOnRealloc(size_t size, bool isEarly);

// Stacks that are hot and hard to predict are cut short.

constexpr unsigned correctionsPerSample = 4096;
/// Whether that many wrong guesses, while a thread made `blocks`, are a vote for a cut.
constexpr bool isIrregular(size_t blocks) { return blocks < 8 * correctionsPerSample; }
/// Learning a stack costs time and memory too.
constexpr unsigned correctionsPerNewStack = 3;
constexpr unsigned votesForCut = 4;
/// A recursion that is not known to be the user's may lie before the user's line, as that of a
/// std::map does, so a cut there waits until it has cost much more.
constexpr unsigned votesForCutInLibrary = 256;
/// Short of recursion, a line with fewer stacks than this is never cut: its callers stay apart.
constexpr unsigned manyStacks = 48;
/// What a cut leaves, in frames. One of optimised code holds several, and counts as two where the
/// innermost frame may be a library's, with the user's line some way beyond it.
constexpr unsigned fewestFrames = 2;
constexpr unsigned fewFrames = 6;
constexpr unsigned fewLibraryFrames = 16;

// Sweeps of the quarantine.

/// How much is to be released before the next sweep. The last one read `work` bytes, came after
/// `released` bytes, and freed `blocks`. A short round keeps the heap in the processor's caches.
/// But large blocks end it so soon that a sweep costs more than they do, and then it grows little
/// by little.
constexpr size_t bytesBetweenSweeps(size_t work, size_t released, size_t blocks) {
  constexpr size_t fewBlocks = 4096;
  const size_t grown = blocks < fewBlocks ? released + released / 32 : released - released / 8;
  return std::max({std::clamp(2 * work, 4 * mebibyte, 12 * mebibyte),
                   std::min(grown, 20 * mebibyte), work / 3});
}
/// What stale pointers may keep from use. Beyond it, each sweep lets half of the older ones go.
constexpr size_t mostPinnedBytes(size_t work) { return std::max(32 * mebibyte, work); }
/// An inaccessible block holds little but addresses and a kernel mapping. It counts as this much.
constexpr size_t bytesPerSealedBlock = 128 * kibibyte;
/// Finding who keeps a stale pointer takes as long as a sweep, and is done this often at most.
constexpr unsigned mostHolderSearches = 64;

} // namespace heapwarden::sampling
