// The general, slow way up the stack. It stops wherever it would have to guess.
#pragma once

#include "runtime/stack/frame_rules.h"

#include <ucontext.h>

namespace heapwarden {

std::optional<FrameRules> frameRulesAt(Address pc);

/// One general step. Where there is no caller to be found, the result's pc is 0.
Frame callerOf(Address pc, Address sp, Address fp);

class Unwinder {
public:
  explicit Unwinder(Frame frame);
  explicit Unwinder(const ucontext_t &context);

  /// The calling function's frame, with the registers that calls preserve.
  [[gnu::always_inline]] static Unwinder here() {
    Unwinder unwinder;
    captureRegisters(unwinder.registers);
    unwinder.known = preservedByCalls;
    return unwinder;
  }

  enum class Step { Moved, Outermost, Lost };
  Step step();
  Step step(const FrameRules &rules);

  Frame frame() const {
    return {registers[ProgramCounter], registers[StackPointer], registers[FramePointer]};
  }

  /// Zero where unknown.
  Registers registers = {};

private:
  Unwinder() = default;
  std::optional<Address> valueOf(uint64_t number) const;
  std::optional<Address> evaluate(const FrameRules &rules, RegisterRule rule, Address cfa) const;
  std::optional<Address> apply(const FrameRules &rules, RegisterRule rule, Address cfa) const;

  RegisterSet known = 0;
};

} // namespace heapwarden
