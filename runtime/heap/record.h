// What is known of one block, kept where the program cannot write. docs/allocator.md draws the
// states; each change of a record is one of the transitions named here.
#pragma once

#include "runtime/base/usually.h"
#include "runtime/platform/glibc/single_threaded.h"

#include <atomic>
#include <bit>
#include <cstdint>

namespace heapwarden {

enum class State : uint8_t {
  /// No chunk is here.
  Unused,
  /// One thread is rewriting the chunk at this moment.
  Busy,
  Released,
  Live,
  /// A delete-expression has been judged; destructors may be running.
  Releasing,
  /// A finding was reported about this release, which is now accepted in whatever form it comes.
  Excused,
};

constexpr unsigned eventIdBits = 20;

/// One word, loaded once and used as a value.
class Record {
  template <unsigned Shift, unsigned Bits, class T = uint32_t> struct Field {
    static constexpr uint64_t mask = ((uint64_t{1} << Bits) - 1) << Shift;
    static constexpr unsigned next = Shift + Bits;
    constexpr T operator()(uint64_t word) const { return static_cast<T>((word & mask) >> Shift); }
    constexpr uint64_t place(T value) const { return static_cast<uint64_t>(value) << Shift; }
  };

public:
  static constexpr Field<0, 3, State> state{};
  /// In a run, the user data is aligned to 16 << alignShift.
  static constexpr Field<state.next, 3> alignShift{};

  // While the block is in use:
  /// It is one of its stack's first, and will wait longer in a quarantine without sweeps.
  static constexpr Field<alignShift.next, 1, bool> isEarly{};
  /// New-expressions have put objects of their own inside it.
  static constexpr Field<isEarly.next, 1, bool> holdsPool{};
  /// It is the loader's description of a library, so its release means that the library is gone.
  static constexpr Field<holdsPool.next, 1, bool> describesModule{};

  // The same bits once it is released:
  /// Only a sweep may let its memory be used again.
  static constexpr Field<alignShift.next, 1, bool> awaitsSweep{};
  /// An earlier sweep found a pointer to it.
  static constexpr Field<awaitsSweep.next, 1, bool> wasPinned{};

  /// Set only during a leak scan.
  static constexpr Field<describesModule.next, 1, bool> reached{};
  /// In a run, the requested size. A larger block's is in its span.
  static constexpr Field<reached.next, 14, size_t> size{};
  /// The event that allocated it.
  static constexpr Field<size.next, eventIdBits> origin{};
  /// The event that released it, in every state but Live.
  static constexpr Field<origin.next, eventIdBits> release{};
  /// While it is Live, when it was allocated.
  static constexpr auto epoch = release;
  static_assert(release.next == 64);

  template <class F> constexpr auto operator[](F field) const { return field(word); }

  /// The value must fit the field.
  template <class F, class T> constexpr Record with(F field, T value) const {
    return {(word & ~F::mask) | field.place(value)};
  }

  /// Whether the state is this one and all the given fields are zero.
  template <class... F> [[gnu::always_inline]] constexpr bool isPlainly(State wanted, F...) const {
    return usually((word & (state.mask | ... | F::mask)) == state.place(wanted));
  }

  // These two need only a record's lowest 7 bits, and also take a vector of those.
  template <class Bits> static constexpr auto isInUse(Bits low) {
    return (low & int8_t{state.mask}) >= static_cast<int8_t>(State::Live);
  }
  template <class Bits> static constexpr auto isAwaitingSweep(Bits low) {
    return (low & int8_t{state.mask | awaitsSweep.mask}) ==
           int8_t{state.place(State::Released) | awaitsSweep.mask};
  }

  constexpr bool inUse() const { return isInUse(word); }
  constexpr bool hasChunk() const { return (*this)[state] >= State::Released; }
  constexpr bool isAwaitingSweep() const { return isAwaitingSweep(word); }

  /// Unused or Released to Busy: a slot has been taken for a new block.
  static constexpr Record taken(unsigned shift = 0) {
    return {state.place(State::Busy) | alignShift.place(shift)};
  }
  /// Busy to Live.
  static constexpr Record opened(uint32_t event, uint32_t when, size_t bytes, unsigned shift = 0,
                                 bool early = false) {
    return {state.place(State::Live) | origin.place(event) | epoch.place(when) | size.place(bytes) |
            alignShift.place(shift) | isEarly.place(early)};
  }
  /// A hook, or a finding, has said more about the allocation.
  constexpr Record refined(uint32_t event) const { return with(origin, event); }
  /// Releasing or Excused to Live: a class kept a deleted object's block, and has used it again.
  constexpr Record revived(uint32_t when) const {
    return with(state, State::Live).with(epoch, when);
  }
  constexpr Record turnedPool() const { return with(holdsPool, true); }
  constexpr Record tiedToModule() const { return with(describesModule, true); }
  /// A Live block is ignored, or has been reported as a leak.
  constexpr Record movedToEpoch(uint32_t when) const { return with(epoch, when); }
  constexpr Record marked() const { return with(reached, true); }
  constexpr Record unmarked() const { return with(reached, false); }
  /// Live to Releasing.
  constexpr Record announced(uint32_t event) const {
    return with(state, State::Releasing).with(release, event);
  }
  /// Live to Excused.
  constexpr Record excused(uint32_t event) const {
    return with(state, State::Excused).with(release, event);
  }
  /// In use to Busy: one thread has won the right to release or resize it.
  constexpr Record claimed() const { return with(state, State::Busy); }
  /// Busy to Released.
  constexpr Record released(uint32_t event, bool needsSweep) const {
    return {(word & (alignShift.mask | size.mask | origin.mask)) | state.place(State::Released) |
            release.place(event) | awaitsSweep.place(needsSweep)};
  }
  constexpr Record pinned() const { return with(wasPinned, true); }
  /// It stays Released, as evidence, until its memory is taken.
  constexpr Record swept() const { return with(awaitsSweep, false); }

  uint64_t word = 0;
};

class RecordSlot {
public:
  Record load() const { return {word.load(std::memory_order_acquire)}; }

  /// For the one thread that may change the record now. Writes to the chunk stay on their side of
  /// this, for whoever stops the thread and looks.
  void store(Record record) {
    word.store(record.word, std::memory_order_release);
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }

  /// For a block in use, which another thread may be releasing. False if that one came first.
  [[gnu::always_inline]] bool replace(Record expected, Record desired) {
    return load().word == expected.word && replaceFresh(expected, desired);
  }

  /// The same, where this thread has not changed the record since it loaded `expected`.
  [[gnu::always_inline]] bool replaceFresh(Record expected, Record desired) {
    if (!isSingleThreaded()) [[unlikely]] {
      uint64_t found = expected.word;
      return word.compare_exchange_strong(found, desired.word);
    }
    store(desired);
    return true;
  }

  /// Applies `change` to the record as it is now, if the block is still in use.
  template <class Change> void amend(Change change) {
    for (Record now = load(); now.inUse() && !replace(now, change(now));)
      now = load();
  }

private:
  std::atomic<uint64_t> word = 0;
};

} // namespace heapwarden
