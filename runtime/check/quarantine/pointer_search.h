// Reading every word of the program's, in its own memory and in its blocks, while its threads run.
// All of this needs Lock::Sweep: only a sweep takes a released block's memory away.
#pragma once

#include "runtime/heap/block.h"
#include "runtime/heap/program_memory.h"
#include "runtime/heap/slot_bits.h"

namespace heapwarden {

/// The spans that hold a block in use, or one that awaits a sweep. It needs no memory.
class SpanList {
public:
  SpanList();

  /// The visitor may recycle the span.
  template <class Visit> void forEach(Visit visit) const {
    for (Span *span = first, *next; span; span = next) {
      next = span->nextSearched;
      visit(*span);
    }
  }

  /// How many spans were looked at.
  size_t examined = 0;

private:
  Span *first = nullptr;
};

/// Calls `visit(pointer, keptAt)` for each aligned word. Another thread may unmap them meanwhile.
template <class Visit> [[gnu::always_inline]] inline void forEachWordIn(Range bytes, Visit visit) {
  for (Address at = bytes.begin; at + sizeof at <= bytes.end; at += sizeof at)
    visit(withoutTag(peek(at)), at);
}

/// Visits the room that was added at the bottom of each running thread's stack.
inline void (*forEachStackRoom)(FunctionRef<void(Range)> visit) = nullptr;

class PointerSearch {
public:
  explicit PointerSearch(const SpanList &spans);

  /// Calls `visit(pointer, keptAt)` for each aligned word whose value lies in either range.
  template <class Visit> void forEachPointerInto(Range first, Range second, Visit visit) {
    const PointerSieve sieve(first, second);
    const auto filter = [&](Address pointer, Address keptAt) __attribute__((always_inline)) {
      if (first.contains(pointer) || second.contains(pointer))
        visit(pointer, keptAt);
    };
    const auto search = [&](Range bytes) __attribute__((always_inline)) {
      for (; bytes.size() >= sieve.bytes; bytes.begin += sieve.bytes)
        if (sieve.mayPass(bytes.begin))
          forEachWordIn({bytes.begin, bytes.begin + sieve.bytes}, filter);
      forEachWordIn(bytes, filter);
    };
    forEachRoot(search);
    spans.forEach([&](Span &span) {
      size_t searched = 0;
      for (size_t group = 0; group < span.slotCount; group += 64) {
        for (uint64_t bits = slotsInUse(span, group); bits; bits &= bits - 1) {
          searched += span.slotBytes;
          forEachPartOf(Block(span, group + std::countr_zero(bits)), search);
        }
      }
      bytesRead += searched + span.slotCount * sizeof(Record) / 2;
    });
  }

  /// Is given aligned bytes that could be read a moment ago.
  using Readable = FunctionRef<void(Range)>;
  void forEachRoot(Readable visit);

  template <class Visit>
  [[gnu::always_inline]] void forEachPartOf(const Block &block, Visit visit) {
    // Only a whole page can be protected by the program, and only a large block can shrink.
    if (block.size < pageSize && block.span->kind == SpanKind::Run) [[likely]]
      visit(block.bytes());
    else
      forEachPartOfLarge(block, visit);
  }

  /// The live frames of this thread, as far as they are known.
  Range ownStack() const { return liveFrames; }
  Range mainStack() const { return memory.mainStack(); }
  /// The cost so far, as the bytes that could be searched in the same time.
  size_t work() const { return bytesRead; }

private:
  void excludeIfUnused(Range stackRoom);
  void forEachPartOfLarge(const Block &block, Readable visit);
  void visitReadable(Range bytes, Readable visit);

  const SpanList &spans;
  ProgramMemory memory{ProgramMemory::OtherThreads::Running};
  Range liveFrames;
  size_t bytesRead = 0;
};

} // namespace heapwarden
