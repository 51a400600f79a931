/* heapwarden's interface for programs. Valid C89 and C++98.
 *
 * The wrapper defines HEAPWARDEN_CHECKED. Without it every call does nothing and yields zero, and
 * nothing needs to be linked. In a checked program the functions can be called from gdb too. */
#ifndef HEAPWARDEN_HEAPWARDEN_H
#define HEAPWARDEN_HEAPWARDEN_H

#include <stddef.h>

struct heapwarden_statistics {
  size_t live_blocks;
  size_t live_bytes;      /* as requested */
  size_t released_blocks; /* whose chunks are still kept as evidence */
  size_t heap_bytes;      /* taken from the system by sbrk, or in its place */
  size_t free_bytes;      /* of those, in no chunk that is in use */
  size_t mapped_blocks;   /* live blocks with a mapping of their own */
  size_t mapped_bytes;
};

#ifdef HEAPWARDEN_CHECKED
#define HEAPWARDEN_FUNCTION __attribute__((__visibility__("default")))
#define HEAPWARDEN_UNCHECKED(body) ;
#else
#define HEAPWARDEN_FUNCTION static __inline__ __attribute__((__unused__))
#define HEAPWARDEN_UNCHECKED(body)                                                                 \
  {                                                                                                \
    body;                                                                                          \
  }
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* clang-format off */

/* Checks every chunk and the allocator's own structures. Each damaged chunk is a finding. Returns
 * how many faults there were. */
HEAPWARDEN_FUNCTION size_t heapwarden_verify(void) HEAPWARDEN_UNCHECKED(return 0)

HEAPWARDEN_FUNCTION void heapwarden_get_statistics(struct heapwarden_statistics *result)
    HEAPWARDEN_UNCHECKED(__builtin_memset(result, 0, sizeof *result))

/* These print to stderr. A description says where the address lies, and draws a block's chunk. */
HEAPWARDEN_FUNCTION void heapwarden_print_statistics(void) HEAPWARDEN_UNCHECKED((void)0)
HEAPWARDEN_FUNCTION void heapwarden_print_chunks(void) HEAPWARDEN_UNCHECKED((void)0)
HEAPWARDEN_FUNCTION void heapwarden_describe(const void *address) HEAPWARDEN_UNCHECKED((void)address)

/* The block is no leak, and neither is anything that it points to. */
HEAPWARDEN_FUNCTION void heapwarden_ignore(const void *block) HEAPWARDEN_UNCHECKED((void)block)

/* The same for every block that this thread allocates between the two calls, which may nest. */
HEAPWARDEN_FUNCTION void heapwarden_begin_ignoring(void) HEAPWARDEN_UNCHECKED((void)0)
HEAPWARDEN_FUNCTION void heapwarden_end_ignoring(void) HEAPWARDEN_UNCHECKED((void)0)

/* Reports the blocks that have leaked and were not reported before. Returns 1 if there is one that
 * no suppression or baseline covers, and 0 otherwise. */
HEAPWARDEN_FUNCTION int heapwarden_check_leaks(void) HEAPWARDEN_UNCHECKED(return 0)

/* The same, for the blocks that were allocated after the mark was made. */
HEAPWARDEN_FUNCTION unsigned heapwarden_mark(void) HEAPWARDEN_UNCHECKED(return 0)
HEAPWARDEN_FUNCTION int heapwarden_check_leaks_since(unsigned mark) HEAPWARDEN_UNCHECKED((void)mark; return 0)

/* Findings from now on, on any thread, belong to the test of this name. A null pointer ends it. */
HEAPWARDEN_FUNCTION void heapwarden_test(const char *name) HEAPWARDEN_UNCHECKED((void)name)

/* clang-format on */

#ifdef __cplusplus
}

namespace heapwarden {

/* Ignores the blocks that this thread allocates while it exists. */
class IgnoreScope {
public:
  IgnoreScope() { heapwarden_begin_ignoring(); }
  ~IgnoreScope() { heapwarden_end_ignoring(); }

private:
  IgnoreScope(const IgnoreScope &);
  IgnoreScope &operator=(const IgnoreScope &);
};

} /* namespace heapwarden */
#endif

#undef HEAPWARDEN_FUNCTION
#undef HEAPWARDEN_UNCHECKED

#endif
