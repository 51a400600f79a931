#include "runtime/platform/linux/signal_stack.h"

#include "runtime/platform/linux/system_call.h"
#include "runtime/platform/own_memory.h"

namespace heapwarden {
namespace {

/// The program's own handlers run here too, if they ask for an alternate stack and it has none.
constexpr size_t stackBytes = 256 * kibibyte;

constinit thread_local Address lent = 0;

} // namespace

void lendSignalStack(Address &stack) {
  stack_t current{};
  systemCall(SYS_sigaltstack, 0, &current);
  // As the runtime's own memory it is no root, and no scan or sweep has to look through it.
  if (!(current.ss_flags & SS_DISABLE) ||
      !(stack || (stack = addressOf(resizeBuffer(nullptr, stackBytes)))))
    return;
  const stack_t ours{pointerTo(stack), 0, stackBytes};
  if (systemCall(SYS_sigaltstack, &ours, 0) == 0)
    lent = stack;
}

void withdrawSignalStack() {
  stack_t current{};
  if (lent && systemCall(SYS_sigaltstack, 0, &current) == 0 && addressOf(current.ss_sp) == lent) {
    const stack_t none{nullptr, SS_DISABLE, 0};
    systemCall(SYS_sigaltstack, &none, 0);
  }
  lent = 0;
}

bool isOnSignalStack() {
  stack_t current{};
  systemCall(SYS_sigaltstack, 0, &current);
  return current.ss_flags & SS_ONSTACK;
}

long programSignalStack(const stack_t *wanted, stack_t *previous) {
  const long result = systemCall(SYS_sigaltstack, wanted, previous);
  if (result == 0 && previous && lent && addressOf(previous->ss_sp) == lent)
    *previous = {nullptr, SS_DISABLE, 0};
  return result;
}

void runOnOwnStack(FunctionRef<void()> work) {
  // The kernel would take a signal stack that was left for free, and a fault would write over it.
  void *stack = isOnSignalStack() ? nullptr : resizeBuffer(nullptr, stackBytes);
  if (!stack)
    return work();
  const auto run = [](const void *erased) { (*static_cast<const decltype(work) *>(erased))(); };
  heapwardenCallOnStack(&work, run, addressOf(stack) + stackBytes);
  resizeBuffer(stack, 0);
}

} // namespace heapwarden
