// What is known of one block, kept where the program cannot write.
#pragma once

#include <atomic>
#include <bit>
#include <cstdint>

namespace heapwarden {

enum class State : uint8_t {
  /// No chunk is here.
  Unused,
  /// Its owner is rewriting the chunk at this moment.
  Busy,
  Released,
  Live,
  /// A hook announced the release; destructors may be running.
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
  /// Its release takes the slow path, and it waits in the long quarantine.
  static constexpr Field<alignShift.next, 1, bool> notable{};
  /// New-expressions have put objects of their own inside it.
  static constexpr Field<notable.next, 1, bool> holdsPool{};
  /// A bad access to it has been reported, so its traces are no news.
  static constexpr Field<holdsPool.next, 1, bool> reported{};
  /// Set only during a leak scan.
  static constexpr Field<reported.next, 1, bool> reached{};
  /// In a run, the requested size. A larger block's is in its span.
  static constexpr Field<reached.next, 14> size{};
  /// The event that allocated it.
  static constexpr Field<size.next, eventIdBits> origin{};
  /// The event that released it, in every state after Live.
  static constexpr Field<origin.next, eventIdBits> release{};
  /// While it is Live, when it was allocated.
  static constexpr auto epoch = release;
  static_assert(release.next == 64);

  template <class F> constexpr auto operator[](F field) const { return field(word); }

  /// A record in which the given field is set, to be joined with others by `|`.
  template <class F, class T> static constexpr Record of(F field, T value) {
    return {field.place(value)};
  }
  constexpr Record operator|(Record other) const { return {word | other.word}; }

  /// The value must fit the field.
  template <class F, class T> constexpr Record with(F field, T value) const {
    return {(word & ~F::mask) | field.place(value)};
  }

  /// Whether the state is this one and all the given fields are zero.
  template <class... F> constexpr bool isPlainly(State wanted, F...) const {
    return (word & (state.mask | ... | F::mask)) == state.place(wanted);
  }

  constexpr bool inUse() const { return (*this)[state] >= State::Live; }
  constexpr bool hasChunk() const { return (*this)[state] >= State::Released; }

  uint64_t word = 0;
};

constexpr Record busyRecord = Record::of(Record::state, State::Busy);

class RecordSlot {
public:
  Record load() const { return {word.load(std::memory_order_acquire)}; }

  /// Writes to the chunk stay on their side of this, for whoever stops the thread and looks.
  void store(Record record) {
    word.store(record.word, std::memory_order_release);
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }

  /// For changing a block that another thread may be releasing.
  bool replace(Record expected, Record desired) {
    return word.compare_exchange_strong(expected.word, desired.word);
  }

private:
  std::atomic<uint64_t> word = 0;
};

} // namespace heapwarden
