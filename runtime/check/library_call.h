// The heap ranges of one call of the C library.
#pragma once

#include "runtime/check/access.h"

#include <cerrno>

namespace heapwarden {

constexpr size_t unlimited = ~size_t{0};

/// The bytes from a pointer to the end of its block. Outside the heap they are unlimited.
inline size_t roomAt(const void *pointer) {
  const Block block = blockAt(addressOf(pointer));
  if (!block)
    return unlimited;
  const size_t offset = addressOf(pointer) - block.user;
  return block.record.inUse() && offset <= block.size ? block.size - offset : 0;
}

/// One bug usually makes many bad accesses, so only a block's first is reported.
[[gnu::cold, gnu::noinline]] inline void reportFirstAccess(Address base, const BadAccess &bad,
                                                           Caller caller) {
  const Block block = blockAt(base);
  if (block.record[Record::reported])
    return;
  const int error = errno;
  reportAccess(block, bad, caller.frame());
  errno = error;
}

struct LibraryCall {
  [[gnu::cold, gnu::noinline]] static void report(LibraryCall call, const void *pointer,
                                                  size_t size, Access access) {
    const Address start = addressOf(pointer);
    const Range bytes{start, start + std::min(size, unlimited - start)};
    reportFirstAccess(start, {bytes, access, SeenBy::LibraryCall, call.site, call.name},
                      call.caller);
  }

  /// How many of the bytes may be accessed. Fewer than all is a finding.
  [[gnu::always_inline]] size_t check(const void *pointer, size_t size, Access access) const {
    const size_t room = roomAt(pointer);
    if (size <= room) [[likely]]
      return size;
    report(*this, pointer, size, access);
    return room;
  }

  const char *site;
  const char *name;
  Caller caller;
};

} // namespace heapwarden
