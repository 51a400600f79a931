// Functions of the program's that hear of each allocation and release: ASan's malloc and free
// hooks. The fast paths never ask about them. Once there is one, no thread takes those paths.
#pragma once

#include "runtime/base/address.h"

namespace heapwarden {

struct Observer {
  /// Either may be null.
  void (*allocated)(const volatile void *block, size_t size);
  void (*releasing)(const volatile void *block);
};

inline constinit int observerCount = 0;

/// False if there is no room for it. Other threads that are busy already may go on unobserved.
bool addObserver(Observer observer);

void tellAllocated(void *block, size_t size);
void tellReleasing(Address block);

} // namespace heapwarden
