// Functions that only share a name with the C library's are no sites.
// RUN: heapwarden rewrite %s | FileCheck %s --implicit-check-not=__heapwarden
// RUN: heapwarden --strict --verbose g++ -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=COUNT
// COUNT: 2 sites found, 2 reached
#include <stdlib.h>
#include <unistd.h>

namespace pool {
void *malloc(size_t);
void free(void *);
void cycle() { free(malloc(1)); }
void real() { ::free(::malloc(1)); }
// CHECK: ::free(::__heapwarden_free(::__heapwarden_block(::malloc(1),
} // namespace pool

struct Ticket {};
void free(Ticket *);

struct File {
  explicit File(int n) : realloc(n) {}
  void free(void *);
  long read(int, void *, size_t);
  void run(char *p, Ticket *ticket) {
    read(0, p, 1);
    free(p);
    ::free(ticket);
    int calloc(realloc + 1);
  }
  int realloc;
};

template <class T> void release(T value) { free(value); }
template <class T> void *fromTraits() { return T::malloc(1); }
