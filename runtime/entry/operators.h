#pragma once

#include <cstddef>

namespace heapwarden {

void *ownMalloc(size_t size) noexcept;
void ownFree(void *pointer) noexcept;

/// Whether the program leaves every global operator to the runtime, and malloc and free beneath
/// them.
bool noOperatorIsReplaced();

} // namespace heapwarden
