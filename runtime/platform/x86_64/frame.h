// Where a call leaves its return address, and a function its caller's frame pointer.
#pragma once

#include "runtime/platform/x86_64/peek.h"

namespace heapwarden {

/// Where the return address of a call lies, given the stack pointer of the frame that made it.
constexpr Address returnAddressSlot(Address sp) { return sp - callFrameBytes; }

/// A frame pointer points to the caller's, which the return address follows. The caller's stack
/// pointer is this far above it.
constexpr int chainedFrameBytes = 16;

/// The little that is known of a frame when the program calls the runtime.
struct Frame {
  /// A return address, or one past the start of an instruction that was interrupted.
  Address pc;
  Address sp;
  Address fp;
};

/// The calling frame, as seen from an entry point. It stays valid across a tail call.
struct Caller {
  Frame frame() const { return {*pointerTo<Address>(returnAddressSlot(sp)), sp, fp}; }

  Address sp;
  Address fp;
};

/// Only for the function that the program itself calls, and what is inlined into that.
[[gnu::always_inline]] inline Caller thisCaller() {
  const auto *saved = static_cast<const Address *>(__builtin_frame_address(0));
  return {addressOf(saved) + chainedFrameBytes, saved[0]};
}

/// The same, for a function that needs only this and so keeps no frame pointer.
[[gnu::always_inline]] inline Address callersStackPointer() {
  Address slot = returnAddressSlot(addressOf(__builtin_dwarf_cfa()));
  // GCC would read its lower half by way of memory.
  asm("" : "+r"(slot));
  return slot + callFrameBytes;
}

/// The caller of a function that keeps its frame pointer in the usual way.
[[gnu::always_inline]] inline Frame chainedCallerOf(Frame frame) {
  const Address sp = frame.fp + chainedFrameBytes;
  return {peek(returnAddressSlot(sp)), sp, peek(frame.fp)};
}

/// The caller of a function that has not yet run its first instruction.
inline Frame callerAtEntry(Frame frame) {
  return {peek(frame.sp), frame.sp + callFrameBytes, frame.fp};
}

/// Whether the function does nothing but return.
inline bool isEmptyFunction(Address start) {
  constexpr uint32_t branchTarget = 0xfa1e0ff3;
  constexpr uint8_t returns = 0xc3;
  const Address code = peek(start);
  return static_cast<uint8_t>(static_cast<uint32_t>(code) == branchTarget ? code >> 32 : code) ==
         returns;
}

} // namespace heapwarden
