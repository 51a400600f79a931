// Memory for the runtime's own data, apart from the heap that the program can write over.
#pragma once

#include "runtime/base/function_ref.h"
#include "runtime/platform/processor.h"

#include <new>

namespace heapwarden {

/// Zeroed, aligned to a cache line, and never given back. Null when memory has run out.
void *allocatePermanent(size_t bytes);

template <class T> T *createPermanent(size_t trailingBytes = 0) {
  void *memory = allocatePermanent(sizeof(T) + trailingBytes);
  return memory ? new (memory) T : nullptr;
}

const char *copyPermanent(const char *text, size_t length);

/// Resizes a buffer, which may move. Null stands for no buffer, and 0 bytes gives it back. On
/// failure the result is null and the buffer is unchanged.
void *resizeBuffer(void *buffer, size_t bytes);

/// Visits every mapping made here. The visitor must not ask for memory.
void forEachOwnMapping(FunctionRef<void(Range)> visit);

} // namespace heapwarden
