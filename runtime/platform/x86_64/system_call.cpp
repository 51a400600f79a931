#include "runtime/platform/x86_64/system_call.h"

#include "runtime/platform/x86_64/context.h"
#include "runtime/platform/x86_64/peek.h"

namespace heapwarden {
namespace {

constexpr int syscallBytes = 2;
constexpr uint16_t syscallCode = 0x050f;

/// Whether `push $number` stands shortly before the call that returns to `pc`.
bool isPushedBeforeCall(Address number, Address pc) {
  constexpr Address callBytes = 5;
  constexpr Address searchedBytes = 96;
  constexpr uint8_t call = 0xe8, pushByte = 0x6a, pushWord = 0x68;
  if (pc < pageSize || pc >> addressBits || !canPeek(pc - callBytes) ||
      static_cast<uint8_t>(peek(pc - callBytes)) != call)
    return false;
  const bool isShort = number <= INT8_MAX;
  const Address wanted = number << 8 | (isShort ? pushByte : pushWord);
  const Address mask = isShort ? 0xffff : 0xff'ffff'ffff;
  for (Address at = pc - callBytes; at > pc - searchedBytes; --at)
    if ((peek(at) & mask) == wanted)
      return true;
  return false;
}

/// From glibc 2.41 on, cancellable calls share one stub, and pass it their number as a seventh
/// argument. That lies right above a return address, and is believed only if the code agrees.
long numberPassedToStub(Address sp) {
  constexpr size_t searchedWords = 24;
  constexpr Address mostCalls = 1024;
  for (Address at = sp; at < sp + searchedWords * sizeof at; at += sizeof at)
    if (const Address number = peek(at + sizeof at);
        number < mostCalls && isPushedBeforeCall(number, peek(at)))
      return static_cast<long>(number);
  return -1;
}

} // namespace

/// The instruction leaves its return address in rcx. The kernel moves the pc back onto the
/// instruction where it is going to restart the call.
bool isAtSystemCall(const ucontext_t &context) {
  const Address ahead = context.uc_mcontext.gregs[REG_RCX] - programCounterOf(context);
  return ahead == 0 || ahead == syscallBytes;
}

CallArguments callArgumentsOf(const ucontext_t &context) {
  const greg_t *registers = context.uc_mcontext.gregs;
  return {registers[REG_RDI], registers[REG_RSI], registers[REG_RDX],
          registers[REG_R10], registers[REG_R8],  registers[REG_R9]};
}

long callResultOf(const ucontext_t &context) { return context.uc_mcontext.gregs[REG_RAX]; }

long callNumberInCode(const ucontext_t &context) {
  const Address code = peek(programCounterOf(context) - sizeof(Address));
  if (code >> 48 != syscallCode)
    return -1;
  // Most wrappers say `mov $number, %eax; syscall`.
  if ((code & 0xffff'0000'ff00) == 0xb800)
    return static_cast<uint16_t>(code >> 16);
  return numberPassedToStub(stackPointerOf(context));
}

void repeatCall(ucontext_t &context, long number) {
  context.uc_mcontext.gregs[REG_RAX] = number;
  context.uc_mcontext.gregs[REG_RIP] -= syscallBytes;
}

void skipCall(ucontext_t &context, long number, long result) {
  greg_t *registers = context.uc_mcontext.gregs;
  if (registers[REG_RAX] != number || registers[REG_RCX] - registers[REG_RIP] != syscallBytes)
    return;
  registers[REG_RAX] = result;
  registers[REG_RIP] += syscallBytes;
}

} // namespace heapwarden
