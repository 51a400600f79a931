// The hooks around new, delete and the malloc family.
#include "runtime/check/release/expressions.h"

using namespace heapwarden;

HEAPWARDEN_HOOK void __heapwarden_made(const volatile void *pointer, const char *site,
                                       const char *type, unsigned long traits) {
  noteMade(addressOf(pointer), {site, type, traits});
}

HEAPWARDEN_HOOK int __heapwarden_releasing(const volatile void *pointer, const char *site,
                                           const char *type, unsigned long traits) {
  return noteReleasing(addressOf(pointer), {site, type, traits});
}
