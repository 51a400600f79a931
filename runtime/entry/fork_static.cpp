// libc.a has these two functions under one name only, so the link wraps them.
#include "runtime/entry/export.h"
#include "runtime/entry/fork.h"
#include "runtime/platform/glibc/next_functions.h"

using namespace heapwarden;

HEAPWARDEN_EXPORT pid_t __wrap__Fork() { return watchedBareFork(next::_ForkAddress()); }

HEAPWARDEN_EXPORT long __wrap_syscall(long number, ...) {
  va_list arguments;
  va_start(arguments, number);
  const long result = watchedSystemCall(next::syscallAddress(), number, arguments, thisCaller());
  va_end(arguments);
  return result;
}
