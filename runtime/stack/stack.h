// A recorded call stack. It is also a prediction: it says where each return address must stand,
// so the same stack is recognised again without unwinding.
#pragma once

#include "runtime/os/peek.h"
#include "runtime/stack/unwinder.h"

#include <atomic>
#include <span>

namespace heapwarden {

struct Event;

/// How a frame leads to its caller, for the frames that nearly all code has.
struct Shortcut {
  enum Kind : uint32_t { FromSp, FromBp, General, Outermost };
  static constexpr unsigned wordBits = 22;
  static constexpr unsigned bpSlotBits = 8;

  Kind kind : 2;
  /// The caller's stack pointer is this many words above the register.
  uint32_t words : wordBits;
  /// The caller's rbp is saved this many words below that; 0 if it is unchanged.
  uint32_t bpSlot : bpSlotBits;
};

struct Step {
  static constexpr unsigned offsetBits = 16;
  static constexpr unsigned pcBits = 64 - offsetBits;

  Address pc() const { return packed >> offsetBits; }
  /// Where the pc stands, from the innermost stack pointer, if all frames before it have fixed
  /// sizes.
  Address slot(Address sp) const { return sp - 8 + 8 * Address{static_cast<uint16_t>(packed)}; }

  uint64_t packed;
  Shortcut shortcut;
  /// The id of the first stack that had the same frames before this one.
  uint32_t prefix;
};

/// What all stacks with the same innermost frame have in common.
struct Root {
  /// Raised when its stacks prove hot and unpredictable.
  uint8_t cutLevel = 0;
  uint8_t votesToCut = 0;
  /// A hook has shown that the innermost frame is the user's own line.
  bool isUsersLine = false;
  uint32_t stackCount = 0;
  uint32_t fullRecursiveCount = 0;
  /// Names the root in every run of the same program.
  uint32_t fingerprint = 0;
};

struct Stack {
  static constexpr unsigned mostFrames = 32;
  /// Set in the pcs of a stack whose library was unloaded, so that they match nothing.
  static constexpr Address staleBit = Address{1} << addressBits;

  std::span<const Step> steps() const { return {reinterpret_cast<const Step *>(this + 1), depth}; }
  std::span<Step> steps() { return {reinterpret_cast<Step *>(this + 1), depth}; }

  /// How many frames, counted from the innermost, are found where they would stand. Each is read
  /// only when those before it have shown that it lies in the stack.
  unsigned confirmedFrames(Address sp) const {
    const Step *first = steps().data();
    const Step *step = first;
    for (const Step *end = first + fixedDepth; step != end; ++step)
      if (peek(step->slot(sp)) != step->pc())
        break;
    return step - first;
  }

  /// The event last asked for, and all of them.
  std::atomic<Event *> recentEvent = nullptr;
  std::atomic<Event *> events = nullptr;
  Root *root = nullptr;
  uint32_t id = 0;
  uint8_t depth = 0;
  /// How many steps have a known slot.
  uint8_t fixedDepth = 0;
  bool isCut = false;
};

/// Moves `frame` to its caller. Where there is none to be found, its pc becomes 0.
inline void stepOut(Frame &frame, Shortcut shortcut) {
  if (shortcut.kind >= Shortcut::General) [[unlikely]] {
    Unwinder unwinder(frame);
    frame = unwinder.step() == Unwinder::Step::Moved ? unwinder.frame() : Frame{};
    return;
  }
  frame.sp =
      (shortcut.kind == Shortcut::FromBp ? frame.bp : frame.sp) + Address{8} * shortcut.words;
  if (shortcut.bpSlot)
    frame.bp = peek(frame.sp - Address{8} * shortcut.bpSlot);
  frame.pc = peek(frame.sp - 8);
}

} // namespace heapwarden
