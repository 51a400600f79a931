/* The hooks around malloc, free and their relatives. The rewriter works out the type. */
#ifndef HEAPWARDEN_HOOKS_MALLOC_FAMILY_H
#define HEAPWARDEN_HOOKS_MALLOC_FAMILY_H

#include "attributes.h"

#include <heapwarden/hook_abi.h>

#define HEAPWARDEN_SITE const char *__site, const char *__type, unsigned long __traits

HEAPWARDEN_FUNCTION void *__heapwarden_block(void *__p, HEAPWARDEN_SITE) HEAPWARDEN_NOEXCEPT {
  __heapwarden_made(__p, __site, __type, __traits);
  return __p;
}

HEAPWARDEN_FUNCTION char *__heapwarden_text(char *__p, HEAPWARDEN_SITE) HEAPWARDEN_NOEXCEPT {
  __heapwarden_made(__p, __site, __type, __traits);
  return __p;
}

HEAPWARDEN_FUNCTION void *__heapwarden_free(void *__p, HEAPWARDEN_SITE) HEAPWARDEN_NOEXCEPT {
  return __heapwarden_releasing(__p, __site, __type, __traits) ? __p : (void *)0;
}

HEAPWARDEN_FUNCTION int
__heapwarden_posix_memalign(int (*__call)(void **, unsigned long, unsigned long), void **__p,
                            unsigned long __alignment, unsigned long __size,
                            HEAPWARDEN_SITE) HEAPWARDEN_NOEXCEPT {
  int __error = __call(__p, __alignment, __size);
  if (!__error)
    __heapwarden_made(*__p, __site, __type, __traits);
  return __error;
}

#endif
