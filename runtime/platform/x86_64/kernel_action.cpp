#include "runtime/platform/x86_64/kernel_action.h"

// Unwinders know a signal's frame by exactly these two instructions: rt_sigreturn.
extern "C" [[gnu::visibility("hidden")]] void heapwardenReturnFromSignal();
asm(R"(
.pushsection .text
  nop
heapwardenReturnFromSignal:
  movq $15, %rax
  syscall
.popsection
)");

namespace heapwarden {

KernelAction KernelAction::calling(Handler handler) {
  constexpr unsigned long hasRestorer = 0x04000000;
  return {handler, SA_SIGINFO | SA_ONSTACK | hasRestorer, heapwardenReturnFromSignal, 0};
}

} // namespace heapwarden
