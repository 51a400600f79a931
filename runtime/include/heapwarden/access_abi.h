/* The calls with which code built with --bounds checks its subscripts. Valid C89 and C++98.
 *
 * They are declared as free of effects, so that the compiler may merge them, move them out of a
 * loop, and drop them with their access. None of them changes errno.
 */
#ifndef HEAPWARDEN_ACCESS_ABI_H
#define HEAPWARDEN_ACCESS_ABI_H

#include "hook_abi.h"

/* What the program does with the element. Without a flag, it reads all of it. */
enum __heapwarden_use {
  __heapwarden_use_write = 1 << 0,
  /* It accesses only a member of the element. */
  __heapwarden_use_part = 1 << 1,
  /* It binds a reference, which may be to the element past the end. */
  __heapwarden_use_bind = 1 << 2,
  /* The elements are a string's, so a terminator follows the last. */
  __heapwarden_use_string = 1 << 3
};

/* The count of a base whose only limit is its block. */
#define HEAPWARDEN_UNCOUNTED (~0ul)

/* The bytes from the pointer to the end of its live block; all ones if it lies in none. An answer
 * that has gone stale cannot invent a fault, since __heapwarden_subscript looks again. */
HEAPWARDEN_HOOK __attribute__((__const__)) unsigned long
__heapwarden_room(const volatile void *__base);

/* Judges `base[index]`, where the base has `count` elements of `size` bytes. Returns the index, or
 * after a finding one through which a write does no harm to another block. */
HEAPWARDEN_HOOK __attribute__((__pure__))
HEAPWARDEN_UNREAD(2) long __heapwarden_subscript(long __index, const volatile void *__base,
                                                 unsigned long __size, unsigned long __count,
                                                 int __use);

#endif
