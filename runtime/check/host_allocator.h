#pragma once

#include <cstddef>

namespace heapwarden {

/// Set where the process has another allocator, as when a checked plugin is loaded by an unchecked
/// host. Calls that reach the runtime anyway are passed on, and nothing is checked.
struct HostAllocator {
  void *(*allocate)(size_t) = nullptr;
  void *(*allocateAligned)(size_t, size_t) = nullptr;
  void *(*reallocate)(void *, size_t) = nullptr;
  void (*release)(void *) = nullptr;

  explicit operator bool() const { return allocate != nullptr; }
};

inline constinit HostAllocator hostAllocator;

} // namespace heapwarden
