#pragma once

#include <cstddef>

// All in one section, by whose ends a replaced operator is told from these.
#define HEAPWARDEN_OPERATOR [[gnu::weak, gnu::section("heapwarden_operators")]]

namespace heapwarden {

void *ownMalloc(size_t size) noexcept;
void ownFree(void *pointer) noexcept;

/// Whether the program leaves every global operator to the runtime, and malloc and free beneath
/// them.
bool noOperatorIsReplaced();

} // namespace heapwarden
