// Leak checks that the program asks for, by heapwarden's names and by LeakSanitizer's, and the
// names of its tests.
#include "runtime/check/epoch.h"
#include "runtime/check/running_test.h"
#include "runtime/entry/export.h"
#include "runtime/entry/process.h"
#include "runtime/finding/log.h"
#include "runtime/heap/block.h"
#include "runtime/include/heapwarden/heapwarden.h"
#include "runtime/leak/extra_roots.h"
#include "runtime/platform/glibc/next_functions.h"
#include "runtime/platform/options.h"

#include <cstdio>

using namespace heapwarden;

namespace {

constinit thread_local unsigned ignoringDepth = 0;

/// A leak is reported once, but LeakSanitizer's check answers for all that there are.
constinit std::atomic<bool> foundLeaks = false;

[[gnu::always_inline]] inline bool checkSince(uint32_t epoch, FinalScan isFinal = FinalScan::No) {
  const bool found =
      checkLeaksNow(LiveStack::ofCaller(Unwinder::here(), thisCaller()), epoch, isFinal);
  if (found)
    foundLeaks = true;
  return found;
}

} // namespace

void heapwarden_ignore(const void *pointer) {
  if (const Block block = blockAt(addressOf(pointer)); block.state() == State::Live)
    block.slot->replace(block.record, block.record.movedToEpoch(ignoredEpoch));
}

void heapwarden_begin_ignoring() {
  ++ignoringDepth;
  ignoring = ignoredEpoch;
}

void heapwarden_end_ignoring() {
  ignoringDepth -= ignoringDepth != 0;
  if (ignoringDepth == 0)
    ignoring = 0;
}

int heapwarden_check_leaks() { return checkSince(0); }
unsigned heapwarden_mark() { return startEpoch(); }
int heapwarden_check_leaks_since(unsigned mark) { return checkSince(mark); }

HEAPWARDEN_EXPORT void __lsan_ignore_object(const void *pointer) { heapwarden_ignore(pointer); }
HEAPWARDEN_EXPORT void __lsan_disable() { heapwarden_begin_ignoring(); }
HEAPWARDEN_EXPORT void __lsan_enable() { heapwarden_end_ignoring(); }

HEAPWARDEN_EXPORT void __lsan_register_root_region(const void *start, size_t bytes) {
  addExtraRoot({addressOf(start), addressOf(start) + bytes});
}

HEAPWARDEN_EXPORT void __lsan_unregister_root_region(const void *start, size_t bytes) {
  removeExtraRoot({addressOf(start), addressOf(start) + bytes});
}

HEAPWARDEN_EXPORT int __lsan_do_recoverable_leak_check() { return checkSince(0) || foundLeaks; }

/// Takes the place of the check at exit, and like that one ends a directly started program.
HEAPWARDEN_EXPORT void __lsan_do_leak_check() {
  const bool found = checkSince(0, FinalScan::Yes);
  if (!found || isUnderGate() || !options.exitCode)
    return;
  fflush(nullptr);
  endProcess(finishProcess({Unwinder::here()}).value_or(options.exitCode));
}

void heapwarden_test(const char *name) { startTest(name ? name : ""); }

/// Shows which of pytest's tests runs. Weak, since some programs bring their own.
HEAPWARDEN_EXPORT __attribute__((weak)) int setenv(const char *name, const char *value,
                                                   int overwrite) noexcept {
  // glibc's own refuses a null name, though its header rules that out.
  if (const char *volatile given = name; given && given == pytestVariable)
    followPytest(value);
  return next::setenv(name, value, overwrite);
}
