// The private names of own_calls.h in a static link.
#include "runtime/platform/processor.h"

#include <cstddef>
#include <cstdint>

#define OWN_STRING_CALL(name)
#define OWN_CALL(name, nameInArchive)                                                              \
  asm(".pushsection .text\n.globl __heapwarden_own_" #name "\n.hidden __heapwarden_own_" #name     \
      "\n__heapwarden_own_" #name ": jmp " #nameInArchive "@PLT\n.popsection");
#include "runtime/platform/glibc/own_calls.def"

namespace {

using Byte = unsigned char;
using Sixteen [[gnu::vector_size(16), gnu::aligned(1)]] = Byte;
using Eight [[gnu::aligned(1)]] = uint64_t;

/// From here on, the processor's string instructions repay the time that they take to start.
constexpr size_t longRun = 512;

Sixteen &vectorAt(const Byte *at) { return *reinterpret_cast<Sixteen *>(const_cast<Byte *>(at)); }
Eight &eightAt(const Byte *at) { return *reinterpret_cast<Eight *>(const_cast<Byte *>(at)); }

void moveShort(Byte *to, const Byte *from, size_t size) {
  if (size >= 8) {
    const uint64_t first = eightAt(from);
    const uint64_t last = eightAt(from + size - 8);
    eightAt(to) = first;
    eightAt(to + size - 8) = last;
    return;
  }
  Byte bytes[8];
  for (size_t index = 0; index < size; ++index)
    bytes[index] = from[index];
  for (size_t index = 0; index < size; ++index)
    to[index] = bytes[index];
}

} // namespace

extern "C" {

void *__heapwarden_own_memmove(Byte *to, const Byte *from, size_t size) {
  if (size <= 16) {
    moveShort(to, from, size);
    return to;
  }
  const Sixteen first = vectorAt(from);
  const Sixteen last = vectorAt(from + size - 16);
  if (static_cast<size_t>(to - from) < size) {
    for (size_t end = size; end > 16; end -= 16)
      vectorAt(to + end - 16) = vectorAt(from + end - 16);
  } else if (size >= longRun && static_cast<size_t>(from - to) >= longRun) {
    heapwarden::copyLongRun(to, from, size);
    return to;
  } else {
    for (size_t offset = 0; offset < size - 16; offset += 16)
      vectorAt(to + offset) = vectorAt(from + offset);
  }
  vectorAt(to) = first;
  vectorAt(to + size - 16) = last;
  return to;
}

void *__heapwarden_own_memcpy(Byte *to, const Byte *from, size_t size) {
  return __heapwarden_own_memmove(to, from, size);
}

void *__heapwarden_own_memset(Byte *to, int value, size_t size) {
  const Sixteen pattern = Sixteen{} + static_cast<Byte>(value);
  if (size >= longRun) {
    heapwarden::fillLongRun(to, value, size);
  } else if (size >= 16) {
    for (size_t offset = 0; offset < size - 16; offset += 16)
      vectorAt(to + offset) = pattern;
    vectorAt(to + size - 16) = pattern;
  } else {
    moveShort(to, reinterpret_cast<const Byte *>(&pattern), size);
  }
  return to;
}

int __heapwarden_own_memcmp(const Byte *left, const Byte *right, size_t size) {
  size_t index = 0;
  while (size - index >= 8 && eightAt(left + index) == eightAt(right + index))
    index += 8;
  while (index < size && left[index] == right[index])
    ++index;
  return index < size ? left[index] - right[index] : 0;
}

int __heapwarden_own_bcmp(const Byte *left, const Byte *right, size_t size) {
  return __heapwarden_own_memcmp(left, right, size);
}

const void *__heapwarden_own_memchr(const Byte *bytes, int wanted, size_t size) {
  for (; size != 0; --size, ++bytes)
    if (*bytes == static_cast<Byte>(wanted))
      return bytes;
  return nullptr;
}

size_t __strnlen(const Byte *, size_t);
const Byte *__strchrnul(const Byte *, int);

size_t __heapwarden_own_strnlen(const Byte *text, size_t limit) { return __strnlen(text, limit); }
size_t __heapwarden_own_strlen(const Byte *text) { return __strchrnul(text, 0) - text; }

const Byte *__heapwarden_own_strchr(const Byte *text, int wanted) {
  const Byte *stop = __strchrnul(text, wanted);
  return *stop == static_cast<Byte>(wanted) ? stop : nullptr;
}

const Byte *__heapwarden_own_strrchr(const Byte *text, int wanted) {
  const Byte *found = nullptr;
  do {
    if (*text == static_cast<Byte>(wanted))
      found = text;
  } while (*text++);
  return found;
}

int __heapwarden_own_strncmp(const Byte *left, const Byte *right, size_t limit) {
  for (; limit != 0; --limit, ++left, ++right)
    if (*left != *right || !*left)
      return *left - *right;
  return 0;
}

int __heapwarden_own_strcmp(const Byte *left, const Byte *right) {
  return __heapwarden_own_strncmp(left, right, SIZE_MAX);
}

const Byte *__heapwarden_own_strstr(const Byte *text, const Byte *wanted) {
  const size_t length = __heapwarden_own_strlen(wanted);
  do {
    if (__heapwarden_own_strncmp(text, wanted, length) == 0)
      return text;
  } while (*text++);
  return nullptr;
}

} // extern "C"
