#include "runtime/heap/runs.h"

#include "runtime/base/list.h"
#include "runtime/heap/shadow.h"
#include "runtime/heap/size_class.h"
#include "runtime/heap/slot_bits.h"
#include "runtime/platform/lock.h"

namespace heapwarden {
namespace {

constexpr size_t smallestRun = 32 * kibibyte;
constexpr size_t mostSlots = smallestRun / smallestSlot;
constexpr size_t fewestSlots = 8;
/// Left free at the end, as the gap before the first block of whatever run comes next.
constexpr size_t endGap = gapFor(largestSmallSize);
/// In slots up to this size the program touches every page, so huge pages waste nothing.
constexpr size_t largestDenseSlot = 4 * kibibyte;

/// Its records follow it, and then unused ones for the bytes after the last slot.
struct Run : Span {
  uint64_t freeBits[mostSlots / 64];
  uint64_t unreachedBits[mostSlots / 64];
  uint32_t freeCount;
  uint16_t recordRoom;
  /// The class that it was made for. Another may borrow it when memory has run out.
  uint8_t homeClass;
};

struct SizeClass {
  List<Span> partial;
  List<Span> empty;
  /// Descriptors without pages.
  List<Span> spare;
};

constinit SizeClass classes[sizeClassCount];
constinit std::atomic<size_t> emptyBytes = 0;

Run *asRun(Span *span) { return static_cast<Run *>(span); }

size_t runBytesOf(unsigned sizeClass) {
  return roundUp(std::max(smallestRun, fewestSlots * slotBytesOfClass[sizeClass] + endGap),
                 pageSize);
}

/// A descriptor from these classes' spares that has room for so many records.
Run *takeSpare(std::span<SizeClass> from, size_t recordCount) {
  const Locked locked(Lock::Runs);
  for (SizeClass &sizeClass : from)
    if (Run *run = asRun(sizeClass.spare.first); run && run->recordRoom >= recordCount)
      return asRun(sizeClass.spare.popFront());
  return nullptr;
}

Run *findDescriptor(unsigned sizeClass) {
  const size_t recordCount =
      roundUp(runBytesOf(sizeClass) / slotBytesOfClass[sizeClass] + 1, recordsAtOnce);
  if (Run *spare = takeSpare({&classes[sizeClass], 1}, recordCount))
    return spare;
  // The run's pages need a span of their own once they are free, and memory may be out by then.
  Run *run = addSpareSpan() ? createPermanent<Run>(recordCount * sizeof(RecordSlot)) : nullptr;
  // When memory has run out, the heap may still have free pages that lack only a descriptor.
  if (!run)
    return takeSpare(classes, recordCount);
  run->recordRoom = recordCount;
  run->homeClass = sizeClass;
  return run;
}

Run *createDescriptor(unsigned sizeClass) {
  const uint32_t slotBytes = slotBytesOfClass[sizeClass];
  const size_t slotCount = (runBytesOf(sizeClass) - endGap) / slotBytes;
  Run *run = findDescriptor(sizeClass);
  if (!run)
    return nullptr;
  run->kind = SpanKind::Run;
  run->sizeClass = sizeClass;
  run->slotBytes = slotBytes;
  run->slotCount = slotCount;
  run->reciprocal = (uint64_t{1} << 32) / slotBytes + 1;
  run->records = reinterpret_cast<RecordSlot *>(run + 1);
  run->unreached = run->unreachedBits;
  run->freeCount = slotCount;
  std::ranges::fill(run->freeBits, 0);
  std::fill_n(run->freeBits, slotCount / 64, ~uint64_t{0});
  if (slotCount % 64)
    run->freeBits[slotCount / 64] = (uint64_t{1} << slotCount % 64) - 1;
  return run;
}

bool addRun(unsigned sizeClass) {
  Run *run = createDescriptor(sizeClass);
  if (!run)
    return false;
  const bool added =
      takeHeapPages(*run, runBytesOf(sizeClass),
                    run->slotBytes <= largestDenseSlot ? Growth::Dense : Growth::Sparse);
  if (added && hasShadow)
    poison(run->pages, Poison::Heap);
  run->user = run->pages.begin + Chunk::headBytes;
  const Locked locked(Lock::Runs);
  (added ? classes[sizeClass].partial : classes[run->homeClass].spare).pushBack(run);
  return added;
}

size_t takeFrom(Run &run, std::span<FreeSlot> into) {
  const size_t wanted = std::min<size_t>(into.size(), run.freeCount);
  const Address user = run.user;
  const size_t slotBytes = run.slotBytes;
  RecordSlot *records = run.records;
  for (size_t taken = 0, word = 0; taken < wanted; ++word) {
    uint64_t bits = run.freeBits[word];
    for (; bits && taken < wanted; bits &= bits - 1) {
      const size_t index = word * 64 + std::countr_zero(bits);
      into[taken++] = {user + index * slotBytes, records + index};
    }
    run.freeBits[word] = bits;
  }
  run.freeCount -= wanted;
  return wanted;
}

size_t takeFromClass(SizeClass &sizeClass, std::span<FreeSlot> into) {
  const Locked locked(Lock::Runs);
  size_t taken = 0;
  while (taken < into.size()) {
    if (!sizeClass.partial.first) {
      Span *empty = sizeClass.empty.popFront();
      if (!empty)
        break;
      emptyBytes.store(emptyBytes - empty->pages.size(), std::memory_order_relaxed);
      sizeClass.partial.pushFront(empty);
    }
    Run &run = *asRun(sizeClass.partial.first);
    taken += takeFrom(run, into.subspan(taken));
    if (run.freeCount == 0)
      sizeClass.partial.remove(&run);
  }
  return taken;
}

void noteReturned(Run &run, size_t count) {
  SizeClass &sizeClass = classes[run.sizeClass];
  if (run.freeCount == 0)
    sizeClass.partial.pushBack(&run);
  run.freeCount += count;
  if (run.freeCount == run.slotCount) {
    sizeClass.partial.remove(&run);
    sizeClass.empty.pushFront(&run);
    emptyBytes.store(emptyBytes + run.pages.size(), std::memory_order_relaxed);
  }
}

Span *popEmptyRun() {
  if (emptyBytes == 0)
    return nullptr;
  const Locked locked(Lock::Runs);
  for (SizeClass &sizeClass : classes) {
    if (Span *run = sizeClass.empty.last) {
      sizeClass.empty.remove(run);
      emptyBytes -= run->pages.size();
      return run;
    }
  }
  return nullptr;
}

} // namespace

size_t takeSlots(unsigned sizeClass, std::span<FreeSlot> into) {
  for (;;) {
    if (const size_t taken = takeFromClass(classes[sizeClass], into))
      return taken;
    if (!addRun(sizeClass))
      return 0;
  }
}

void returnSlots(std::span<const FreeSlot> slots) {
  const Locked locked(Lock::Runs);
  for (auto slot = slots.begin(); slot != slots.end();) {
    Run &run = *asRun(spanAt(slot->user));
    const Range pages = run.pages;
    const auto first = slot;
    for (; slot != slots.end() && pages.contains(slot->user); ++slot) {
      const size_t index = slot->record - run.records;
      run.freeBits[index / 64] |= uint64_t{1} << index % 64;
    }
    noteReturned(run, slot - first);
  }
}

size_t returnUnreachedSlots(Span &span) {
  Run &run = *asRun(&span);
  size_t count = 0;
  for (size_t word = 0; word * 64 < run.slotCount; ++word) {
    for (uint64_t bits = run.unreachedBits[word]; bits; bits &= bits - 1, ++count) {
      RecordSlot &record = run.records[word * 64 + std::countr_zero(bits)];
      record.store(record.load().swept());
    }
  }
  if (count == 0)
    return 0;
  const Locked locked(Lock::Runs);
  for (size_t word = 0; word * 64 < run.slotCount; ++word)
    run.freeBits[word] |= run.unreachedBits[word];
  noteReturned(run, count);
  return count;
}

bool isEmptyRun(const Span &run) {
  return static_cast<const Run &>(run).freeCount == run.slotCount;
}

bool takeHeapPages(Span &span, size_t bytes, Growth growth) {
  while (!takePages(span, bytes, Growth::None))
    if (!dissolveEmptyRun())
      return takePages(span, bytes, growth);
  return true;
}

bool dissolveEmptyRun() {
  Span *run = popEmptyRun();
  if (!run)
    return false;
  for (size_t index = 0; index < run->slotCount; ++index) {
    if (const Block block(*run, index); block)
      beforeRecycling(block);
    run->records[index].store({});
  }
  returnPages(*run, run->pages.begin);
  const Locked locked(Lock::Runs);
  (run->pages.empty() ? classes[asRun(run)->homeClass].spare : classes[run->sizeClass].partial)
      .pushFront(run);
  return true;
}

size_t emptyRunBytes() { return emptyBytes; }

bool runIsSound(const Span &span) {
  const Run &run = static_cast<const Run &>(span);
  size_t freeCount = 0;
  for (size_t index = 0; index < run.slotCount; ++index) {
    const bool isFree = run.freeBits[index / 64] >> index % 64 & 1;
    freeCount += isFree;
    if (isFree && run.records[index].load().inUse())
      return false;
  }
  return freeCount == run.freeCount;
}

} // namespace heapwarden
