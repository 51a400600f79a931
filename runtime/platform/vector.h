// Growing arrays in the runtime's own memory, for types that can be moved as bytes.
#pragma once

#include "runtime/platform/own_memory.h"

#include <algorithm>

namespace heapwarden {

/// Has no destructor, so that it can be a global which outlives every static destructor.
template <class T> class LastingVector {
public:
  constexpr LastingVector() = default;
  LastingVector(const LastingVector &) = delete;

  bool reserve(size_t wanted) { return wanted <= capacity || grow(wanted); }

  bool push(const T &item) {
    if (!reserve(count + 1))
      return false;
    items[count++] = item;
    return true;
  }

  bool resize(size_t wanted, const T &filler = {}) {
    if (!reserve(wanted))
      return false;
    for (; count < wanted; ++count)
      items[count] = filler;
    count = wanted;
    return true;
  }

  T pop() { return items[--count]; }
  void clear() { count = 0; }
  size_t size() const { return count; }
  bool empty() const { return count == 0; }
  /// Whether an item was ever dropped for want of memory.
  bool overflowed() const { return failed; }
  T &operator[](size_t index) const { return items[index]; }
  T &back() const { return items[count - 1]; }
  T *begin() const { return items; }
  T *end() const { return items + count; }

private:
  [[gnu::noinline]] bool grow(size_t wanted) {
    wanted = std::max({wanted, 2 * capacity, 3 * pageSize / sizeof(T)});
    void *grown = resizeBuffer(items, wanted * sizeof(T));
    if (!grown) {
      failed = true;
      return false;
    }
    items = static_cast<T *>(grown);
    capacity = wanted;
    return true;
  }

  T *items = nullptr;
  size_t count = 0;
  size_t capacity = 0;
  bool failed = false;
};

template <class T> struct Vector : LastingVector<T> {
  Vector() = default;
  ~Vector() {
    if (this->begin())
      resizeBuffer(this->begin(), 0);
  }
};

} // namespace heapwarden
