// The sprintf family, on behalf of rewritten code. access_abi.h describes the arguments.
#include "runtime/check/library_call.h"
#include "runtime/entry/export.h"
#include "runtime/platform/linux/pages.h"

#include <cstdarg>
#include <cstdio>
#include <cstring>
#include <cwchar>

// glibc declares these only under _FORTIFY_SOURCE.
extern "C" {
int __vsprintf_chk(char *, int, size_t, const char *, va_list) noexcept;
int __vsnprintf_chk(char *, size_t, int, size_t, const char *, va_list) noexcept;
int __vswprintf_chk(wchar_t *, size_t, int, size_t, const wchar_t *, va_list) noexcept;
}

using namespace heapwarden;

namespace {

template <class Char> struct Output {
  Char *buffer;
  size_t bound;
  /// Negative without _FORTIFY_SOURCE.
  int flag;
  size_t objectSize;
};

/// Makes the call that the program wrote, and leaves the arguments for another.
int format(Output<char> to, const char *text, va_list arguments) {
  va_list copy;
  va_copy(copy, arguments);
  int length = 0;
  if (to.bound == unlimited)
    length = to.flag < 0 ? vsprintf(to.buffer, text, copy)
                         : __vsprintf_chk(to.buffer, to.flag, to.objectSize, text, copy);
  else
    length = to.flag < 0 ? vsnprintf(to.buffer, to.bound, text, copy)
                         : __vsnprintf_chk(to.buffer, to.bound, to.flag, to.objectSize, text, copy);
  va_end(copy);
  return length;
}

int format(Output<wchar_t> to, const wchar_t *text, va_list arguments) {
  return to.flag < 0
             ? vswprintf(to.buffer, to.bound, text, arguments)
             : __vswprintf_chk(to.buffer, to.bound, to.flag, to.objectSize, text, arguments);
}

int print(const LibraryCall &call, Output<char> to, const char *text, va_list arguments) {
  const size_t room = roomAt(to.buffer);
  if (to.bound <= room)
    return format(to, text, arguments);

  // Most outputs are short, and are then formatted only once.
  char draft[512];
  const int length = format({draft, sizeof draft, to.flag, unlimited}, text, arguments);
  if (length < 0)
    return length;
  const size_t written = length + size_t{1};
  if (call.check(to.buffer, std::min(written, to.bound), Access::Write) < written)
    return format({to.buffer, room, -1, unlimited}, text, arguments);
  if (written > sizeof draft || to.objectSize != unlimited)
    return format(to, text, arguments);
  memcpy(to.buffer, draft, written);
  return length;
}

/// swprintf cannot measure, so it prints into a buffer that is as large as the bound.
int print(const LibraryCall &call, Output<wchar_t> to, const wchar_t *text, va_list arguments) {
  const size_t room = roomAt(to.buffer) / sizeof(wchar_t);
  const size_t draftBytes = roundUp(to.bound * sizeof(wchar_t), pageSize);
  const Address pages = to.bound <= room ? 0 : mapPages(draftBytes);
  if (!pages)
    return format(to, text, arguments);

  auto *draft = pointerTo<wchar_t>(pages);
  const int length = format({draft, to.bound, to.flag, unlimited}, text, arguments);
  const size_t written = length < 0 ? wcsnlen(draft, to.bound) : length + size_t{1};
  call.check(to.buffer, written * sizeof(wchar_t), Access::Write);
  if (room != 0 && written > room)
    draft[room - 1] = 0;
  wmemcpy(to.buffer, draft, std::min(written, room));
  unmapPages({pages, pages + draftBytes});
  return length;
}

} // namespace

HEAPWARDEN_EXPORT int __heapwarden_print_list(const char *site, const char *call, char *buffer,
                                              size_t bound, int flag, size_t objectSize,
                                              const char *text, va_list arguments) {
  return print({site, call, thisCaller()}, {buffer, bound, flag, objectSize}, text, arguments);
}

HEAPWARDEN_EXPORT int __heapwarden_print_wide_list(const char *site, const char *call,
                                                   wchar_t *buffer, size_t bound, int flag,
                                                   size_t objectSize, const wchar_t *text,
                                                   va_list arguments) {
  return print({site, call, thisCaller()}, {buffer, bound, flag, objectSize}, text, arguments);
}

HEAPWARDEN_EXPORT int __heapwarden_print(const char *site, const char *call, char *buffer,
                                         size_t bound, int flag, size_t objectSize,
                                         const char *text, ...) {
  va_list arguments;
  va_start(arguments, text);
  const int length =
      print({site, call, thisCaller()}, {buffer, bound, flag, objectSize}, text, arguments);
  va_end(arguments);
  return length;
}

HEAPWARDEN_EXPORT int __heapwarden_print_wide(const char *site, const char *call, wchar_t *buffer,
                                              size_t bound, int flag, size_t objectSize,
                                              const wchar_t *text, ...) {
  va_list arguments;
  va_start(arguments, text);
  const int length =
      print({site, call, thisCaller()}, {buffer, bound, flag, objectSize}, text, arguments);
  va_end(arguments);
  return length;
}
