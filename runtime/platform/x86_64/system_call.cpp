#include "runtime/platform/x86_64/system_call.h"

#include "runtime/platform/x86_64/context.h"
#include "runtime/platform/x86_64/peek.h"

#include <sys/syscall.h>

namespace heapwarden {
namespace {

constexpr int syscallBytes = 2;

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
  // mov $number, %eax; syscall
  return (code & 0xffff'ffff'0000'ff00) == 0x050f'0000'0000'b800 ? static_cast<uint16_t>(code >> 16)
                                                                 : -1;
}

/// What lies on the stack is believed only if the code agrees.
long callNumberPassedBy(Address sp) {
  constexpr Address mostCalls = 1024;
  const Address number = peek(sp);
  return number < mostCalls && isPushedBeforeCall(number, peek(sp - sizeof sp))
             ? static_cast<long>(number)
             : -1;
}

bool isInPause(const ucontext_t &context) {
  const bool isToBeRepeated =
      context.uc_mcontext.gregs[REG_RCX] != context.uc_mcontext.gregs[REG_RIP];
  return (isToBeRepeated ? callResultOf(context) : callNumberInCode(context)) == SYS_pause;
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
