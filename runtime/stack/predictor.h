// One thread's guess of the stack, from the return address and the stack pointer.
#pragma once

#include "runtime/stack/depot.h"
#include "runtime/stack/twins.h"

namespace heapwarden {

class Predictor {
public:
  /// The guess, or null if one of its return addresses is not in its place.
  [[gnu::always_inline]] Stack *guessWithReturnAddressesAt(Address sp) {
    const Address pc = pcAt(sp);
    if (const Fork &line = cutLines[indexOf(pc, lineBits)]; line.key == static_cast<uint32_t>(pc))
        [[unlikely]] {
      const Address caller = tellingAt(sp, line);
      if (Stack *stack = guessAtFork(line, caller);
          usually(stack) && stack->isJust(pc, caller, line.offset / sizeof(Address)))
        return stack;
    }
    Stack *stack = guessAt(sp);
    return stack && stack->hasReturnAddressesAt(sp) ? stack : nullptr;
  }

  /// The caller's stack, exact whether or not the guess is right.
  [[gnu::always_inline]] Stack *stackOf(Caller caller) {
    Stack *stack = guessWithReturnAddressesAt(caller.sp);
    return stack && (stack->hasFixedFrames || stack->framePointersAreAsBefore(caller))
               ? stack
               : correct(caller);
  }

  /// Forgets its guesses if they are those of a thread that was started elsewhere.
  void serveThisThread();

  /// What the wrong guesses are weighed against.
  void countBlocks(size_t count) { blocks += count; }

private:
  static constexpr unsigned lineBits = 8;
  static constexpr unsigned placeBits = 10;
  static constexpr unsigned forkBits = 12;

  /// Where several stacks take turns: which return address tells them apart.
  struct Fork {
    /// From the innermost one. It is even, as bit 0 of a `Place` needs.
    uint16_t offset;
    /// Keeps this fork's guesses apart from those of others.
    uint16_t salt;
    /// Entries are shared, and another's offset may lead past the stack's end.
    uint32_t key;
  };

  /// What is known of a return address at one stack pointer: the stack last seen there, or a fork.
  union Place {
    bool isFork() const { return !(stackPlusOne & 1); }

    Address stackPlusOne;
    Fork fork;
  };

  static Address pcAt(Address sp) { return *pointerTo<Address>(returnAddressSlot(sp)); }
  static uint32_t keyOfPlace(Address sp) { return pcAt(sp) + 8 * sp; }
  static size_t indexOf(uint32_t key, unsigned bits) { return key * 0x3779b185 >> (32 - bits); }
  static Fork forkAt(uint16_t slot, uint32_t key);

  [[gnu::always_inline]] static Address tellingAt(Address sp, const Fork &fork) {
    return peek(returnAddressSlot(sp) + fork.offset);
  }

  [[gnu::always_inline]] Stack *&guessAtFork(const Fork &fork, Address telling) {
    return guessesAtForks[indexOf(telling, forkBits) ^ fork.salt];
  }

  [[gnu::always_inline]] Stack *guessAt(Address sp) {
    const uint32_t key = keyOfPlace(sp);
    const Place &place = places[indexOf(key, placeBits)];
    if (place.isFork()) [[unlikely]]
      return place.fork.key == key ? guessAtFork(place.fork, tellingAt(sp, place.fork)) : nullptr;
    if (place.stackPlusOne == 1)
      __builtin_unreachable();
    return pointerTo<Stack>(place.stackPlusOne - 1);
  }

  Stack *correct(Caller caller);
  void remember(Address sp, Stack &stack, uint16_t tellingSlot);

  // These come first, since a quiet thread writes to few pages of the tables.
  uint32_t starter = threadStarter;
  unsigned corrections = 0;
  size_t blocks = 0;
  /// Lines whose stacks are cut after their caller, and so are the same at any depth. A recursion
  /// would otherwise crowd the places.
  Fork cutLines[size_t{1} << lineBits];
  Place places[size_t{1} << placeBits];
  Stack *guessesAtForks[size_t{1} << forkBits];
};

} // namespace heapwarden
