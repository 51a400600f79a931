// Reading every word of the program's, in its own memory and in its blocks, while its threads run.
// All of this needs Lock::Sweep: only a sweep takes a released block's memory away.
#pragma once

#include "runtime/heap/block.h"
#include "runtime/heap/program_memory.h"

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

class PointerSearch {
public:
  explicit PointerSearch(const SpanList &spans);

  /// Calls `visit(pointer, keptAt)` for each aligned word whose value lies in `targets`.
  template <class Visit> void forEachPointerInto(Range targets, Visit visit) {
    const auto search = [targets, &visit](const Address *words, size_t count,
                                          Address place) __attribute__((always_inline)) {
      for (size_t index = 0; index < count; ++index)
        if (const Address pointer = withoutTag(words[index]); targets.contains(pointer))
          visit(pointer, place + index * sizeof(Address));
    };
    forEachRoot(search);
    spans.forEach([&](Span &span) {
      size_t searched = 0;
      for (size_t index = 0; index < span.slotCount; ++index) {
        if (!span.records[index].load().inUse())
          continue;
        const Block block(span, index);
        searched += span.slotBytes;
        forEachPartOf(block, search);
      }
      bytesRead += searched + span.slotCount * sizeof(Record);
    });
  }

  /// Is given a copy of some words, their number, and where they were.
  using Words = FunctionRef<void(const Address *, size_t, Address)>;
  void forEachRoot(Words visit);

  template <class Visit>
  [[gnu::always_inline]] void forEachPartOf(const Block &block, Visit visit) {
    // Only a whole page can be protected by the program, and only a large block can shrink.
    if (block.size < pageSize && block.span->kind == SpanKind::Run) [[likely]]
      visit(pointerTo<Address>(block.user), block.size / sizeof(Address), block.user);
    else
      forEachPartOfLarge(block, visit);
  }

  /// The live frames of this thread, as far as they are known.
  Range ownStack() const { return liveFrames; }
  Range mainStack() const { return memory.mainStack(); }
  /// The cost so far, as the bytes that could be searched in the same time.
  size_t work() const { return bytesRead; }

private:
  void forEachPartOfLarge(const Block &block, Words visit);
  bool copyAndVisit(Range bytes, Words visit);

  const SpanList &spans;
  ProgramMemory memory{ProgramMemory::OtherThreads::Running};
  Range liveFrames;
  size_t bytesRead = 0;
};

} // namespace heapwarden
