// A signal's action as the kernel has it.
#pragma once

#include <csignal>
#include <cstdint>

namespace heapwarden {

struct KernelAction {
  using Handler = void (*)(int, siginfo_t *, void *);

  /// One that needs nothing of the C library, which may not be set up yet.
  static KernelAction calling(Handler handler);

  Handler handler;
  unsigned long flags;
  void (*restorer)();
  uint64_t mask;
};

} // namespace heapwarden
