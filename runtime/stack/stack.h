// A recorded call stack. It is also a prediction: it says where each return address must stand,
// so the same stack is recognised again without unwinding.
#pragma once

#include "runtime/base/usually.h"
#include "runtime/platform/processor.h"
#include "runtime/stack/unwinder.h"

#include <algorithm>
#include <atomic>
#include <span>

namespace heapwarden {

struct Event;

/// Has id 0 and no stack, and stands in when no memory is left. It accuses nobody.
extern constinit Event unknownEvent;

/// How a frame leads to its caller, for the frames that nearly all code has.
struct Shortcut {
  /// Chained is the usual FromFp: see chainedCallerOf.
  enum Kind : uint32_t { Chained, FromSp, FromFp, General, Outermost };
  static constexpr unsigned wordBits = 18;
  static constexpr unsigned fpSlotBits = 8;

  Kind kind;
  /// The caller's stack pointer is this many words above the register.
  uint32_t words;
  /// The caller's frame pointer is saved this many words below that; 0 if it is unchanged.
  uint32_t fpSlot;
};

struct Step {
  static constexpr unsigned stackIdBits = 19;

  Address pc;
  /// Where the pc stands, in words from the innermost one, or stood when it was recorded.
  uint16_t slot;
  uint64_t kind : 3;
  /// The id of the first stack that had the same frames before this one.
  uint64_t prefix : stackIdBits;
  uint64_t words : Shortcut::wordBits;
  uint64_t fpSlot : Shortcut::fpSlotBits;
};
static_assert(sizeof(Step) == 16);

[[gnu::always_inline]] inline Address returnAddressIn(uint16_t slot, Address innermostSp) {
  return peek(returnAddressSlot(innermostSp) + sizeof(Address) * slot);
}

/// What all stacks with the same innermost frame have in common.
struct Root {
  // When its stacks prove hot and unpredictable, they end after a few frames, or at the first that
  // is in one of these functions, which have been seen to recur.
  bool endsAfterFewFrames = false;
  std::span<const Address> recursiveFunctions;
  uint32_t votesToCut = 0;
  /// Set once a hook has shown that the innermost frame is the user's own line.
  const char *usersLine = nullptr;
  bool allocates = false;
  uint32_t stackCount = 0;
  uint32_t recursiveCount = 0;
  uint32_t guardedBlocks = 0;
  /// Names the root in every run of the same program.
  uint32_t fingerprint = 0;
};

struct Stack {
  static constexpr unsigned mostFrames = 32;
  static constexpr unsigned stepsAtOnce = 4;
  static constexpr unsigned framePointersAtOnce = 4;
  /// Set in the pcs of a stack whose library was unloaded, so that they match nothing.
  static constexpr Address staleBit = Address{1} << addressBits;

  /// The room that its steps and its frame pointers' slots take.
  static constexpr size_t bytesAfter(size_t depth) {
    return roundUp(depth, stepsAtOnce) * sizeof(Step) +
           (depth + framePointersAtOnce) * sizeof(uint16_t);
  }

  std::span<const Step> steps() const { return {reinterpret_cast<const Step *>(this + 1), depth}; }
  std::span<Step> steps() { return {reinterpret_cast<Step *>(this + 1), depth}; }

  /// Whether every return address is found where it would stand. Each is read only when those
  /// before it were found.
  [[gnu::always_inline]] bool hasReturnAddressesAt(Address sp) const {
    const Step *step = steps().data();
    if (*pointerTo<Address>(returnAddressSlot(sp)) != step->pc) [[unlikely]]
      return false;
    const auto stands = [sp](const Step &step) __attribute__((always_inline)) {
      return usually(returnAddressIn(step.slot, sp) == step.pc);
    };
    if (!stands(step[1]))
      return false;
    if (depth == 2)
      return true;
    while (stands(step[2]) && stands(step[3])) {
      if ((step += stepsAtOnce) == endOfGroups)
        return true;
      if (!stands(step[0]) || !stands(step[1]))
        break;
    }
    return false;
  }

  /// Whether it has these two frames alone, with the second return address in that slot.
  [[gnu::always_inline]] bool isJust(Address pc, Address caller, size_t slot) const {
    const Step *step = steps().data();
    return usually(step[0].pc == pc) && usually(step[1].pc == caller) &&
           usually(step[1].slot == slot) && usually(depth == 2);
  }

  /// A frame with a frame pointer may have grown, as by alloca, and left old return addresses in
  /// the slots. Its frame pointer has then moved.
  [[gnu::always_inline]] bool framePointersAreAsBefore(Caller caller) const {
    if (!hasSlots)
      return false;
    Address sum = caller.fp * usesOfCallersFramePointer - caller.sp * framePointerCount;
    const Address *words = pointerTo<Address>(returnAddressSlot(caller.sp));
    for (const uint16_t *slot = framePointerSlots(); *slot; slot += framePointersAtOnce)
      sum += words[slot[0]] + words[slot[1]] + words[slot[2]] + words[slot[3]];
    return sum == sumOfFramePointers;
  }

  /// Where those frame pointers are saved. They follow the steps. Zeros fill up their last
  /// group, and add the innermost return address to the sum; one more ends them.
  uint16_t *framePointerSlots() const { return reinterpret_cast<uint16_t *>(endOfGroups); }

  /// Once the steps are there: fills up their last group with copies of the first.
  void closeSteps() {
    endOfGroups = steps().data() + roundUp(depth, stepsAtOnce);
    std::fill(steps().data() + depth, endOfGroups, steps().front());
  }

  Step *endOfGroups = nullptr;
  /// The event last asked for, and all of them.
  std::atomic<Event *> recentEvent = &unknownEvent;
  std::atomic<Event *> events = nullptr;
  Root *root = nullptr;
  /// Of their distances from the innermost stack pointer.
  Address sumOfFramePointers = 0;
  /// The stack that this one is a twin of, or itself. twins.h explains both this and `starter`.
  Stack *original = this;
  std::atomic<uint32_t> starter = 0;
  uint32_t id = 0;
  uint8_t framePointerCount = 0;
  uint8_t usesOfCallersFramePointer = 0;
  uint8_t depth = 0;
  bool isCut = false;
  bool isRecursive = false;
  /// Every step has a slot.
  bool hasSlots = false;
  /// Every frame has one size, so whatever stands in its slot is its return address.
  bool hasFixedFrames = false;
};

/// The caller of `frame`. Where there is none to be found, its pc is 0.
[[gnu::always_inline]] inline Frame stepOut(Frame frame, const Step &step) {
  if (step.kind == Shortcut::Chained)
    return chainedCallerOf(frame);
  if (step.kind >= Shortcut::General) [[unlikely]]
    return callerOf(frame.pc, frame.sp, frame.fp);
  const Address sp =
      (step.kind == Shortcut::FromFp ? frame.fp : frame.sp) + Address{8} * step.words;
  return {peek(returnAddressSlot(sp)), sp,
          step.fpSlot ? peek(sp - Address{8} * step.fpSlot) : frame.fp};
}

} // namespace heapwarden
