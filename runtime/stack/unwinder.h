// The general, slow way up the stack. It stops wherever it would have to guess.
#pragma once

#include "runtime/stack/frame_rules.h"

#include <ucontext.h>

namespace heapwarden {

/// The little that is known of a frame when the program calls the runtime.
struct Frame {
  /// A return address, or one past the start of an instruction that was interrupted.
  Address pc;
  Address sp;
  Address bp;
};

/// The calling frame, as seen from an entry point. It stays valid across a tail call.
struct Caller {
  Frame frame() const { return {pointerTo<Address>(sp)[-1], sp, bp}; }

  Address sp;
  Address bp;
};

/// Only for the function that the program itself calls, and what is inlined into that.
[[gnu::always_inline]] inline Caller thisCaller() {
  const auto *saved = static_cast<const Address *>(__builtin_frame_address(0));
  return {addressOf(saved + 2), saved[0]};
}

std::optional<FrameRules> frameRulesAt(Address pc);

/// One general step. Where there is no caller to be found, the result's pc is 0.
Frame callerOf(Address pc, Address sp, Address bp);

class Unwinder {
public:
  explicit Unwinder(Frame frame);
  explicit Unwinder(const ucontext_t &context);

  /// The calling function's frame, with the registers that calls preserve.
  [[gnu::always_inline]] static Unwinder here() {
    Unwinder unwinder;
    asm volatile("movq %%rbx, 8*3(%0)\n movq %%rbp, 8*6(%0)\n movq %%rsp, 8*7(%0)\n"
                 "movq %%r12, 8*12(%0)\n movq %%r13, 8*13(%0)\n movq %%r14, 8*14(%0)\n"
                 "movq %%r15, 8*15(%0)\n leaq 0(%%rip), %%rax\n movq %%rax, 8*16(%0)"
                 :
                 : "D"(unwinder.registers)
                 : "rax", "memory");
    unwinder.known = preservedByCalls;
    return unwinder;
  }

  enum class Step { Moved, Outermost, Lost };
  Step step();
  Step step(const FrameRules &rules);

  Frame frame() const { return {registers[Rip], registers[Rsp], registers[Rbp]}; }

  /// Zero where unknown.
  Address registers[RegisterCount] = {};

private:
  static constexpr uint32_t preservedByCalls =
      1U << Rbx | 1U << Rbp | 1U << Rsp | 1U << R12 | 1U << R13 | 1U << R14 | 1U << R15 | 1U << Rip;

  Unwinder() = default;
  std::optional<Address> valueOf(uint64_t number) const;
  std::optional<Address> evaluate(const FrameRules &rules, RegisterRule rule, Address cfa) const;
  std::optional<Address> apply(const FrameRules &rules, RegisterRule rule, Address cfa) const;

  uint32_t known = 0;
};

} // namespace heapwarden
