// The processor's own loops, which are the fastest for many bytes.
#pragma once

#include <cstddef>

namespace heapwarden {

inline void copyLongRun(void *to, const void *from, size_t size) {
  asm volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(size) : : "memory");
}

inline void fillLongRun(void *to, int value, size_t size) {
  asm volatile("rep stosb" : "+D"(to), "+c"(size) : "a"(value) : "memory");
}

} // namespace heapwarden
