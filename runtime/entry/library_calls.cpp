// The checks that rewritten code makes around mem*, str*, wcs* and input calls.
#include "runtime/check/library_call.h"
#include "runtime/include/heapwarden/access_abi.h"
#include "runtime/platform/linux/pages.h"

#include <cstring>
#include <cwchar>
#include <strings.h>

using namespace heapwarden;

namespace {

/// A string of char or wchar_t. Lengths count characters.
struct String {
  size_t lengthUpTo(size_t limit) const {
    return width == 1 ? strnlen(start, limit) : wcsnlen(wide(), std::min(limit, unlimited / 8));
  }
  size_t room() const {
    const size_t bytes = roomAt(start);
    return bytes == unlimited || width == 1 ? bytes : bytes / sizeof(wchar_t);
  }
  /// The usual string fills its block, which shows without a scan that it ends there.
  bool endsWithin(size_t room) const {
    return room == unlimited || (room != 0 && (width == 1 ? !start[room - 1] : !wide()[room - 1]));
  }
  int compare(String other, size_t limit, bool ignoresCase) const {
    if (width == 1)
      return (ignoresCase ? strncasecmp : strncmp)(start, other.start, limit);
    return (ignoresCase ? wcsncasecmp : wcsncmp)(wide(), other.wide(), limit);
  }
  const wchar_t *wide() const { return reinterpret_cast<const wchar_t *>(start); }

  const char *start;
  size_t width;
};

String stringAt(const void *start, int width) {
  return {static_cast<const char *>(start), static_cast<size_t>(width)};
}

void reportUnterminated(const LibraryCall &call, String string, size_t room) {
  LibraryCall::report(call, string.start, (room + 1) * string.width, Access::Read);
}

[[gnu::always_inline]] inline bool checkTerminated(const LibraryCall &call, String string,
                                                   size_t limit) {
  const size_t room = string.room();
  if (limit <= room || string.endsWithin(room) || string.lengthUpTo(room) < room)
    return true;
  reportUnterminated(call, string, room);
  return false;
}

/// The length within the block, which is all that a harmless call may use.
size_t checkedLength(const LibraryCall &call, String string, size_t limit, bool &isSound) {
  const size_t room = string.room();
  const size_t length = string.lengthUpTo(std::min(room, limit));
  if (length == room && room < limit) {
    reportUnterminated(call, string, room);
    isSound = false;
  }
  return length;
}

Range standInPages(Address start, size_t bound) {
  return {start, start + roundUp(bound, pageSize)};
}

} // namespace

HEAPWARDEN_HOOK size_t __heapwarden_reads(const char *site, const char *call, const void *pointer,
                                          size_t size) {
  return LibraryCall{site, call, thisCaller()}.check(pointer, size, Access::Read);
}

HEAPWARDEN_HOOK size_t __heapwarden_writes(const char *site, const char *call, const void *pointer,
                                           size_t size) {
  return LibraryCall{site, call, thisCaller()}.check(pointer, size, Access::Write);
}

HEAPWARDEN_HOOK int __heapwarden_searched(const char *site, const char *name, const void *string,
                                          const void *last, int width) {
  const LibraryCall call{site, name, thisCaller()};
  if (last)
    call.check(string, addressOf(last) + width - addressOf(string), Access::Read);
  else
    checkTerminated(call, stringAt(string, width), unlimited);
  return 0;
}

HEAPWARDEN_HOOK int __heapwarden_compares(const char *site, const char *call, const void *left,
                                          const void *right, size_t limit, int width,
                                          int ignoresCase) {
  String shorter = stringAt(left, width);
  String other = stringAt(right, width);
  size_t room = shorter.room();
  if (const size_t otherRoom = other.room(); otherRoom < room) {
    room = otherRoom;
    std::swap(shorter, other);
  }
  // A comparison stops at the first difference, and at either terminator.
  if (limit > room && !shorter.endsWithin(room) && shorter.compare(other, room, ignoresCase) == 0 &&
      shorter.lengthUpTo(room) == room)
    reportUnterminated({site, call, thisCaller()}, shorter, room);
  return 0;
}

HEAPWARDEN_HOOK const void *__heapwarden_string(const char *site, const char *call,
                                                const void *string, size_t limit, int width) {
  // strtok writes to its string only where it finds a character.
  static constexpr wchar_t empty = 0;
  return checkTerminated({site, call, thisCaller()}, stringAt(string, width), limit) ? string
                                                                                     : &empty;
}

HEAPWARDEN_HOOK void *__heapwarden_copies(const char *site, const char *name, void *to,
                                          const void *from, size_t limit, int width, int copy) {
  const LibraryCall call{site, name, thisCaller()};
  const String target = stringAt(to, width);
  const String source = stringAt(from, width);
  const size_t room = target.room();
  bool isSound = true;
  if (room == unlimited && source.room() == unlimited)
    return nullptr;

  const size_t kept =
      copy == __heapwarden_copy_append ? checkedLength(call, target, unlimited, isSound) : 0;
  const size_t length = checkedLength(call, source, limit, isSound);
  const size_t written = copy == __heapwarden_copy_pad ? limit : length + 1;
  char *start = static_cast<char *>(to) + kept * width;
  if (written > room - kept) {
    LibraryCall::report(call, start, written * width, Access::Write);
    isSound = false;
  }
  if (isSound)
    return nullptr;

  // What is left in the block is a terminated string, so that later calls find nothing new.
  const size_t fitting = std::min(written, room - kept);
  if (fitting == 0)
    return start;
  const size_t copied = std::min(length, fitting - 1);
  memmove(start, from, copied * width);
  memset(start + copied * width, 0, (fitting - copied) * width);
  return start + copied * width;
}

HEAPWARDEN_HOOK void *__heapwarden_stand_in(void *buffer, size_t bound) {
  const size_t room = roomAt(buffer);
  if (bound <= room)
    return nullptr;
  void *standIn = pointerTo(mapPages(standInPages(0, bound).size()));
  // The call need not write all of the buffer, and all of it is copied back.
  return standIn ? memcpy(standIn, buffer, room) : nullptr;
}

HEAPWARDEN_HOOK void __heapwarden_deliver(const char *site, const char *call, void *buffer,
                                          void *standIn, size_t bound, size_t written) {
  LibraryCall{site, call, thisCaller()}.check(buffer, std::min(written, bound), Access::Write);
  memcpy(buffer, standIn, std::min(roomAt(buffer), bound));
  unmapPages(standInPages(addressOf(standIn), bound));
}
