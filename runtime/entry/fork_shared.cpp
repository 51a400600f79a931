// The wrappers that a static link reaches by other names, or does without.
#include "runtime/entry/export.h"
#include "runtime/entry/fork.h"
#include "runtime/platform/glibc/next_functions.h"

using namespace heapwarden;

HEAPWARDEN_EXPORT pid_t _Fork() noexcept { return watchedBareFork(next::_ForkAddress()); }

HEAPWARDEN_EXPORT long syscall(long number, ...) noexcept {
  va_list arguments;
  va_start(arguments, number);
  const long result = watchedSystemCall(next::syscallAddress(), number, arguments, thisCaller());
  va_end(arguments);
  return result;
}

HEAPWARDEN_EXPORT int daemon(int keepsFolder, int keepsStreams) noexcept {
  endsAfterFork = true;
  const int result = next::daemon(keepsFolder, keepsStreams);
  endsAfterFork = false;
  return result;
}
