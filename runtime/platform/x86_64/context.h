// The registers of a thread that a signal has interrupted.
#pragma once

#include "runtime/base/address.h"

#include <algorithm>
#include <ucontext.h>

namespace heapwarden {

/// A function that makes no call may keep data this far below its stack pointer.
constexpr size_t redZoneBytes = 128;

inline Address programCounterOf(const ucontext_t &context) {
  return context.uc_mcontext.gregs[REG_RIP];
}

inline Address stackPointerOf(const ucontext_t &context) {
  return context.uc_mcontext.gregs[REG_RSP];
}

/// For a page fault.
inline bool isWriteFault(const ucontext_t &context) {
  return context.uc_mcontext.gregs[REG_ERR] & 2;
}

/// While this is on, the thread gets SIGTRAP after each instruction.
inline void setSingleStepping(ucontext_t &context, bool isOn) {
  constexpr greg_t trapFlag = 0x100;
  greg_t &flags = context.uc_mcontext.gregs[REG_EFL];
  flags = isOn ? flags | trapFlag : flags & ~trapFlag;
}

/// The kernel saves the vector registers after the general ones, and says how many bytes it used.
inline Range vectorRegistersOf(const ucontext_t &context) {
  constexpr size_t sizeFieldOffset = 468;
  constexpr size_t legacyBytes = 512;
  constexpr size_t mostBytes = 2688;
  const Address start = addressOf(context.uc_mcontext.fpregs);
  if (!start)
    return {};
  return {start, start + std::clamp<size_t>(*pointerTo<uint32_t>(start + sizeFieldOffset),
                                            legacyBytes, mostBytes)};
}

} // namespace heapwarden
