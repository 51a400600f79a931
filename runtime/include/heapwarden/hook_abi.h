/* The calls that rewritten code makes into the runtime. Valid C89 and C++98.
 *
 * Every argument is a constant or the pointer itself, so a hook needs no static data. The runtime
 * copies the strings, which therefore need not outlive their library.
 *
 *   site    "path:line", a string literal
 *   type    null, a type's spelling, or a __PRETTY_FUNCTION__ whose first template parameter is
 *           that type and is named `Type`; for an array, the element type
 *   traits  a form, flags, and the type's size, as below
 */
#ifndef HEAPWARDEN_HOOK_ABI_H
#define HEAPWARDEN_HOOK_ABI_H

/* Bits 0-7 of traits: the expression or call at the site. */
enum __heapwarden_form {
  __heapwarden_form_unknown,
  __heapwarden_form_malloc,
  __heapwarden_form_calloc,
  __heapwarden_form_realloc,
  __heapwarden_form_reallocarray,
  __heapwarden_form_aligned_alloc,
  __heapwarden_form_posix_memalign,
  __heapwarden_form_memalign,
  __heapwarden_form_valloc,
  __heapwarden_form_pvalloc,
  __heapwarden_form_strdup,
  __heapwarden_form_strndup,
  __heapwarden_form_new,
  __heapwarden_form_new_array,
  __heapwarden_form_placement_new, /* `new (pointer) T`, which may change a block's type */
  __heapwarden_form_free,
  __heapwarden_form_delete,
  __heapwarden_form_delete_array
};

/* Bits 8-17 of traits. Bits 18-23 are the runtime's own. */
enum __heapwarden_flag {
  __heapwarden_in_system_header = 1 << 8,
  __heapwarden_is_class = 1 << 9,
  __heapwarden_has_destructor = 1 << 10, /* not trivially destructible */
  __heapwarden_has_virtual_destructor = 1 << 11,
  __heapwarden_is_void = 1 << 12,
  /* The expression is certain to reach the global operator delete, unless the destructor is
   * virtual. Without this flag it still may. */
  __heapwarden_global_delete = 1 << 13,
  /* The expression may call a destroying operator delete. */
  __heapwarden_may_destroy = 1 << 14,
  /* A new-expression of a class that is known to have no base class. */
  __heapwarden_has_no_base = 1 << 15
};

/* Bits 24-63 of traits: sizeof the type, or 0 where it is void, incomplete or unknown. For
 * `new T[n][3]`, and for deleting it, the type is T. */
enum { __heapwarden_size_shift = 24 };

#ifdef __cplusplus
#define HEAPWARDEN_EXTERN extern "C" __attribute__((__visibility__("default")))
#else
#define HEAPWARDEN_EXTERN extern __attribute__((__visibility__("default")))
#endif

#ifdef __clang__
#define HEAPWARDEN_HOOK HEAPWARDEN_EXTERN __attribute__((__nothrow__))
#define HEAPWARDEN_UNREAD(parameter)
#else
#define HEAPWARDEN_HOOK HEAPWARDEN_EXTERN __attribute__((__nothrow__, __noplt__))
/* GCC otherwise warns that a fresh block is read uninitialised. */
#define HEAPWARDEN_UNREAD(parameter) __attribute__((__access__(__none__, parameter)))
#endif

/* Has the bit for each size of object that a correct delete could be mistaken for, had a placement
 * new replaced it unseen. The runtime only ever sets bits. While the bit for its own size is clear,
 * most placements need not call __heapwarden_made. */
HEAPWARDEN_EXTERN unsigned long __heapwarden_replaceable;
#define HEAPWARDEN_SIZE_BIT(size) (1ul << (size) % 61)

/* Follows a new-expression or an allocating call, with its result, which may be null. */
HEAPWARDEN_HOOK void __heapwarden_made(const volatile void *__pointer, const char *__site,
                                       const char *__type, unsigned long __traits)
    HEAPWARDEN_UNREAD(1);

/* Precedes a delete-expression or free, with its operand, which may be null. Returns 0 where the
 * release would do harm; the caller then releases a null pointer instead. It records the stack, so
 * it must not be a tail call. realloc's operand takes no hook. */
HEAPWARDEN_HOOK int __heapwarden_releasing(const volatile void *__pointer, const char *__site,
                                           const char *__type, unsigned long __traits)
    HEAPWARDEN_UNREAD(1);

#endif
