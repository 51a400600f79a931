#include "runtime/stack/unwinder.h"

#include "runtime/platform/glibc/linkage.h"
#include "runtime/platform/processor.h"
#include "runtime/stack/dwarf_reader.h"

#include <dlfcn.h>

namespace heapwarden {
namespace {

/// The DW_OP_* operations in signal frames, realigned frames and hand-written assembly.
enum Operation : uint8_t { Deref = 0x06, PlusUconst = 0x23, Breg0 = 0x70, Breg31 = 0x8f };

constexpr RegisterSet bitOf(int number) { return RegisterSet{1} << number; }

} // namespace

std::optional<FrameRules> frameRulesAt(Address pc) {
  // A call may be its function's last instruction, so the return address can lie outside.
  dl_find_object object;
  if (!findObject(pointerTo(pc - 1), object) || !object.dlfo_eh_frame)
    return {};
  return findFrameRules({addressOf(object.dlfo_eh_frame)}, pc - 1);
}

Frame callerOf(Address pc, Address sp, Address fp) {
  Unwinder unwinder(Frame{pc, sp, fp});
  return unwinder.step() == Unwinder::Step::Moved ? unwinder.frame() : Frame{};
}

Unwinder::Unwinder(Frame frame)
    : known(bitOf(ProgramCounter) | bitOf(StackPointer) | bitOf(FramePointer)) {
  registers[ProgramCounter] = frame.pc;
  registers[StackPointer] = frame.sp;
  registers[FramePointer] = frame.fp;
}

Unwinder::Unwinder(const ucontext_t &context) : known(bitOf(RegisterCount) - 1) {
  copyRegisters(context, registers);
  ++registers[ProgramCounter];
}

std::optional<Address> Unwinder::valueOf(uint64_t number) const {
  if (number >= RegisterCount || !(known >> number & 1))
    return {};
  return registers[number];
}

std::optional<Address> Unwinder::evaluate(const FrameRules &rules, RegisterRule rule,
                                          Address cfa) const {
  DwarfReader reader(rules.table.header + rule.value, rules.table.readable);
  DwarfReader code = reader.take(reader.unsignedNumber());
  Address value = cfa;
  while (code.more()) {
    const uint8_t operation = code.byte();
    if (operation == Deref) {
      value = peek(value);
    } else if (operation == PlusUconst) {
      value += code.unsignedNumber();
    } else if (const auto base = valueOf(operation - Breg0); base && operation <= Breg31) {
      value = *base + code.signedNumber();
    } else {
      return {};
    }
  }
  return code.ok() ? std::optional(value) : std::nullopt;
}

std::optional<Address> Unwinder::apply(const FrameRules &rules, RegisterRule rule,
                                       Address cfa) const {
  switch (rule.kind) {
  case RegisterRule::AtOffset:
    return peek(cfa + rule.value);
  case RegisterRule::AtExpression:
    if (const auto address = evaluate(rules, rule, cfa))
      return peek(*address);
    return {};
  case RegisterRule::FromRegister:
    if (const auto base = valueOf(rule.base))
      return *base + rule.value;
    return {};
  case RegisterRule::FromExpression:
    return evaluate(rules, rule, cfa);
  default:
    return {};
  }
}

Unwinder::Step Unwinder::step() {
  const std::optional<FrameRules> rules = frameRulesAt(registers[ProgramCounter]);
  return rules ? step(*rules) : Step::Lost;
}

Unwinder::Step Unwinder::step(const FrameRules &rules) {
  if (rules.registers[ProgramCounter].kind == RegisterRule::Undefined)
    return Step::Outermost;
  const std::optional<Address> cfa = apply(rules, rules.cfa, 0);
  // Only a signal handler can be on another stack than its caller.
  if (!cfa || (*cfa <= registers[StackPointer] && !rules.isSignalFrame))
    return Step::Lost;
  Unwinder outer;
  for (int number = 0; number < RegisterCount; ++number) {
    const RegisterRule rule = rules.registers[number];
    const bool kept = rule.kind == RegisterRule::Unchanged && number != ProgramCounter &&
                      (preservedByCalls >> number & 1);
    if (const auto value = number == StackPointer ? cfa
                           : kept                 ? valueOf(number)
                                                  : apply(rules, rule, *cfa)) {
      outer.registers[number] = *value;
      outer.known |= bitOf(number);
    }
  }
  if (!outer.registers[ProgramCounter])
    return Step::Lost;
  outer.registers[ProgramCounter] += rules.isSignalFrame;
  *this = outer;
  return Step::Moved;
}

} // namespace heapwarden
