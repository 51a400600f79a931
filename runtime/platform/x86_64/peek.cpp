#include "runtime/platform/x86_64/peek.h"

#include <span>

namespace heapwarden {

struct PeekSite {
  int32_t distance;
  int32_t length;
};

// The linker names a section's two ends.
[[gnu::visibility("hidden")]] extern const PeekSite firstPeek[] asm("__start_heapwarden_peeks");
[[gnu::visibility("hidden")]] extern const PeekSite endOfPeeks[] asm("__stop_heapwarden_peeks");

bool recoverPeek(ucontext_t &context) {
  greg_t *registers = context.uc_mcontext.gregs;
  for (const PeekSite &site : std::span(+firstPeek, +endOfPeeks)) {
    if (addressOf(&site) + site.distance == static_cast<Address>(registers[REG_RIP])) {
      registers[REG_RAX] = 0;
      registers[REG_RIP] += site.length;
      return true;
    }
  }
  return false;
}

} // namespace heapwarden
