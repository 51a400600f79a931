#include "runtime/stack/unwinder.h"

#include "runtime/platform/x86_64/peek.h"
#include "runtime/stack/dwarf_reader.h"

#include <dlfcn.h>

namespace heapwarden {
namespace {

/// The DW_OP_* operations in signal frames, realigned frames and hand-written assembly.
enum Operation : uint8_t { Deref = 0x06, PlusUconst = 0x23, Breg0 = 0x70, Breg31 = 0x8f };

} // namespace

std::optional<FrameRules> frameRulesAt(Address pc) {
  // A call may be its function's last instruction, so the return address can lie outside.
  dl_find_object object;
  if (_dl_find_object(pointerTo(pc - 1), &object) != 0 || !object.dlfo_eh_frame)
    return {};
  return findFrameRules({addressOf(object.dlfo_eh_frame)}, pc - 1);
}

Frame callerOf(Address pc, Address sp, Address bp) {
  Unwinder unwinder(Frame{pc, sp, bp});
  return unwinder.step() == Unwinder::Step::Moved ? unwinder.frame() : Frame{};
}

Unwinder::Unwinder(Frame frame) : known(1U << Rip | 1U << Rsp | 1U << Rbp) {
  registers[Rip] = frame.pc;
  registers[Rsp] = frame.sp;
  registers[Rbp] = frame.bp;
}

Unwinder::Unwinder(const ucontext_t &context) : known((1U << RegisterCount) - 1) {
  static constexpr int inDwarfOrder[RegisterCount] = {
      REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
      REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
  for (int number = 0; number < RegisterCount; ++number)
    registers[number] = context.uc_mcontext.gregs[inDwarfOrder[number]];
  ++registers[Rip];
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
  const std::optional<FrameRules> rules = frameRulesAt(registers[Rip]);
  return rules ? step(*rules) : Step::Lost;
}

Unwinder::Step Unwinder::step(const FrameRules &rules) {
  if (rules.registers[Rip].kind == RegisterRule::Undefined)
    return Step::Outermost;
  const std::optional<Address> cfa = apply(rules, rules.cfa, 0);
  // Only a signal handler can be on another stack than its caller.
  if (!cfa || (*cfa <= registers[Rsp] && !rules.isSignalFrame))
    return Step::Lost;
  Unwinder outer;
  for (int number = 0; number < RegisterCount; ++number) {
    const RegisterRule rule = rules.registers[number];
    const bool kept =
        rule.kind == RegisterRule::Unchanged && number != Rip && (preservedByCalls >> number & 1);
    if (const auto value = number == Rsp ? cfa
                           : kept        ? valueOf(number)
                                         : apply(rules, rule, *cfa)) {
      outer.registers[number] = *value;
      outer.known |= 1U << number;
    }
  }
  if (!outer.registers[Rip])
    return Step::Lost;
  outer.registers[Rip] += rules.isSignalFrame;
  *this = outer;
  return Step::Moved;
}

} // namespace heapwarden
