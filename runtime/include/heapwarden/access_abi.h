/* The calls with which rewritten code checks its accesses. Valid C89 and C++98.
 *
 *   site   "path:line", a string literal
 *   call   the library function's name, a string literal
 *   width  1 for char, 4 for wchar_t
 *
 * Rewritten code declares the checks that only read as pure, so the compiler may merge or hoist
 * them. None of them changes errno.
 */
#ifndef HEAPWARDEN_ACCESS_ABI_H
#define HEAPWARDEN_ACCESS_ABI_H

#include "hook_abi.h"

/* Library calls */

/* How many of the `size` bytes are in the block; fewer is a finding. */
HEAPWARDEN_HOOK unsigned long __heapwarden_reads(const char *__site, const char *__call,
                                                 const void *__pointer, unsigned long __size);
HEAPWARDEN_HOOK unsigned long __heapwarden_writes(const char *__site, const char *__call,
                                                  const void *__pointer, unsigned long __size);

/* Follows a search that read up to the character at `last`, or the whole string if that is null.
 * Returns 0. */
HEAPWARDEN_HOOK int __heapwarden_searched(const char *__site, const char *__call,
                                          const void *__string, const void *__last, int __width);

/* Checks the characters that a comparison of at most `limit` of them reads. Returns 0. */
HEAPWARDEN_HOOK int __heapwarden_compares(const char *__site, const char *__call,
                                          const void *__left, const void *__right,
                                          unsigned long __limit, int __width, int __ignores_case);

/* Returns the string if its block holds a terminator or `limit` characters, or else an empty one.
 */
HEAPWARDEN_HOOK const void *__heapwarden_string(const char *__site, const char *__call,
                                                const void *__string, unsigned long __limit,
                                                int __width);

enum __heapwarden_copy { __heapwarden_copy_plain, __heapwarden_copy_pad, __heapwarden_copy_append };

/* Returns null if the copy of at most `limit` characters is sound. Otherwise it copies what fits,
 * and returns the end of that. */
HEAPWARDEN_HOOK void *__heapwarden_copies(const char *__site, const char *__call, void *__to,
                                          const void *__from, unsigned long __limit, int __width,
                                          int __copy);

/* Null if `bound` bytes fit the buffer. Otherwise a buffer of that size for the call to fill, which
 * __heapwarden_deliver then copies back and disposes of. */
HEAPWARDEN_HOOK void *__heapwarden_stand_in(void *__buffer, unsigned long __bound);
HEAPWARDEN_HOOK void __heapwarden_deliver(const char *__site, const char *__call, void *__buffer,
                                          void *__stand_in, unsigned long __bound,
                                          unsigned long __written);

/* __heapwarden_print, _print_list, _print_wide and _print_wide_list take the site, the call, and
 * the arguments of __snprintf_chk, __vsnprintf_chk, __swprintf_chk and __vswprintf_chk. The bound
 * of sprintf is all ones, and the flag is negative without _FORTIFY_SOURCE. */

/* --bounds */

/* Bits 0-7 of `how`. Bits 8-31 are the size of the access, and bits 32-63 its offset from the
 * pointer. A size of 0 stands for a reference that is only bound. */
enum __heapwarden_how {
  __heapwarden_how_write = 1 << 0,
  __heapwarden_how_has_base = 1 << 1,   /* otherwise the pointer is its own base */
  __heapwarden_how_fixed_base = 1 << 2, /* the base stays the same while the window lasts */
  __heapwarden_how_whole = 1 << 3       /* a hook template adds the size of the pointee */
};
enum { __heapwarden_how_size_shift = 8, __heapwarden_how_offset_shift = 32 };

/* Returns the pointer, or after a finding one through which a write does no harm. */
HEAPWARDEN_HOOK void *__heapwarden_access(const volatile void *__pointer,
                                          const volatile void *__base, unsigned long __how,
                                          const char *__site);

/* An access is sound if `pointer + shift < limit`. The shift is a negated address, so a window on
 * the stack keeps no block reachable. */
struct __heapwarden_window {
  unsigned long __shift;
  unsigned long __limit;
};

/* Checks as __heapwarden_access does, and gives the window for later accesses of the same kind. If
 * its limit is 0, its shift is the negated pointer to use. */
HEAPWARDEN_HOOK struct __heapwarden_window __heapwarden_refill(const volatile void *__pointer,
                                                               const volatile void *__base,
                                                               unsigned long __how,
                                                               const char *__site);

/* A window for a loop that may release memory. It holds while `*record == seen`. */
struct __heapwarden_watch {
  struct __heapwarden_window __window;
  const unsigned long *__record;
  unsigned long __seen;
};

HEAPWARDEN_HOOK struct __heapwarden_watch __heapwarden_rewatch(const volatile void *__pointer,
                                                               const volatile void *__base,
                                                               unsigned long __how,
                                                               const char *__site);

#endif
