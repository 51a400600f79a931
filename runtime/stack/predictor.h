// One thread's guess of the stack, from the return address and the stack pointer.
#pragma once

#include "runtime/stack/depot.h"
#include "runtime/stack/twins.h"

namespace heapwarden {

class Predictor {
public:
  /// The caller's stack if the guess is right, or null.
  [[gnu::always_inline]] Stack *confirmedStackOf(Caller caller) {
    Stack *stack = guessFor(caller);
    return stack && stack->isConfirmedAt(caller) ? stack : nullptr;
  }

  /// The caller's stack, exact whether or not the guess is right.
  [[gnu::always_inline]] Stack *stackOf(Caller caller) {
    Stack *stack = confirmedStackOf(caller);
    return stack ? stack : correct(caller);
  }

  /// Forgets its guesses if they are those of a thread that was started elsewhere.
  void serveThisThread();

  /// What the wrong guesses are weighed against.
  void countBlocks(size_t count) { blocks += count; }

private:
  static constexpr unsigned placeBits = 10;
  static constexpr unsigned forkBits = 11;
  static constexpr size_t isCutFlag = 1;

  static size_t placeOf(Caller caller) {
    return static_cast<uint32_t>((caller.frame().pc + 8 * caller.sp) * 0x3779b185) >>
           (32 - placeBits);
  }

  [[gnu::always_inline]] Stack *&guessAtFork(Caller caller, size_t place, size_t offset) {
    // Places share entries, so the offset may be another's. This page is safe to read.
    const Address innermost = returnAddressSlot(caller.sp);
    const Address telling =
        roundDown(innermost, pageSize) + (innermost + (offset & ~isCutFlag)) % pageSize;
    // A stack that is cut is the same at any depth.
    const size_t context = offset & isCutFlag ? hashSlot(caller.frame().pc, placeBits) : place;
    return guessesAtForks[hashSlot(*pointerTo<Address>(telling), forkBits) ^ context];
  }

  [[gnu::always_inline]] Stack *guessFor(Caller caller) {
    const size_t place = placeOf(caller);
    const Address entry = places[place];
    if (entry < pageSize)
      return guessAtFork(caller, place, entry);
    return pointerTo<Stack>(entry);
  }

  Stack *correct(Caller caller);

  /// The stack last seen at a return address and stack pointer. Where several take turns, it is
  /// instead the offset of the return address that last told them apart.
  Address places[size_t{1} << placeBits];
  Stack *guessesAtForks[size_t{1} << forkBits];
  uint32_t starter = threadStarter;
  unsigned corrections = 0;
  size_t blocks = 0;
};

} // namespace heapwarden
