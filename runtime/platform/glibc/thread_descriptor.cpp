#include "runtime/platform/glibc/thread_descriptor.h"

#include "runtime/platform/linux/stopped_threads.h"
#include "runtime/platform/linux/system_call.h"

#include <algorithm>

namespace heapwarden {
namespace {

/// Every version's descriptor is longer than this, and has the fields sought within it.
constexpr size_t searchedWords = 2048 / sizeof(Address);
constexpr size_t stackProtectorWord = 5;

} // namespace

bool ThreadDescriptor::isOne() const {
  return words[0] == addressOf(words) && words[2] == addressOf(words) &&
         words[stackProtectorWord] == pointerTo<Address>(threadPointer())[stackProtectorWord];
}

ThreadDescriptor::StackBlock ThreadDescriptor::stackBlock() const {
  // Three fields in a row: the block's start, its size, and the size of its guard.
  for (size_t index = 0; index + 2 < searchedWords; ++index) {
    const Range bytes{words[index], words[index] + words[index + 1]};
    if (bytes.begin && !bytes.empty() && bytes.size() > 2 * pageSize &&
        bytes.contains(addressOf(words)) && bytes.end - addressOf(words) < 2 * pageSize &&
        words[index + 2] < bytes.size())
      return {bytes, words[index + 2]};
  }
  return {};
}

bool ThreadDescriptor::awaitsJoin() const {
  // The kernel clears the thread's id when it ends, and a join then makes it -1.
  constexpr size_t searchedIds = searchedWords * sizeof(Address) / sizeof(int);
  const int *own = pointerTo<int>(threadPointer());
  const size_t idField = std::find(own, own + searchedIds, threadId()) - own;
  // A detached thread names itself as its joiner, beside the two pointers at its start.
  const bool isDetached = std::count(words, words + searchedWords, addressOf(words)) > 2;
  return idField < searchedIds && reinterpret_cast<const int *>(words)[idField] == 0 && !isDetached;
}

} // namespace heapwarden
