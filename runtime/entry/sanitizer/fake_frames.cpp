// The calls by which instrumented code, collectors and fibers use the fake stack.
#include "runtime/entry/sanitizer/fake_frames.h"

#include "runtime/entry/export.h"
#include "runtime/heap/locals/fake_stack.h"
#include "runtime/platform/options.h"
#include "runtime/platform/processor.h"

using namespace heapwarden;

extern "C" {
/// Instrumented code asks for a frame only if this is set, unless it was compiled to do so always.
[[gnu::visibility("default")]] constinit int __asan_option_detect_stack_use_after_return = 0;
/// The wrapper defines this in an executable whose compiler's ASan has the check on by default.
[[gnu::weak, gnu::visibility("default")]] extern const char __heapwarden_checks_returns;
}

void heapwarden::startReturnChecks() {
  startFakeStacks();
  __asan_option_detect_stack_use_after_return = options.checksReturns == protocol::Options::unset
                                                    ? &__heapwarden_checks_returns != nullptr
                                                    : options.checksReturns != 0;
}

#define HEAPWARDEN_FRAME_CLASS(number)                                                             \
  HEAPWARDEN_EXPORT Address __asan_stack_malloc_##number(size_t size) {                            \
    const Frame caller = thisCaller().frame();                                                     \
    return takeFakeFrame(number, size, caller.sp, caller.pc);                                      \
  }                                                                                                \
  HEAPWARDEN_EXPORT [[gnu::alias("__asan_stack_malloc_" #number)]] Address                         \
  __asan_stack_malloc_always_##number(size_t);                                                     \
  HEAPWARDEN_EXPORT void __asan_stack_free_##number(Address frame, size_t size) {                  \
    returnFakeFrame(frame, number, size);                                                          \
  }
HEAPWARDEN_FRAME_CLASS(0)
HEAPWARDEN_FRAME_CLASS(1)
HEAPWARDEN_FRAME_CLASS(2)
HEAPWARDEN_FRAME_CLASS(3)
HEAPWARDEN_FRAME_CLASS(4)
HEAPWARDEN_FRAME_CLASS(5)
HEAPWARDEN_FRAME_CLASS(6)
HEAPWARDEN_FRAME_CLASS(7)
HEAPWARDEN_FRAME_CLASS(8)
HEAPWARDEN_FRAME_CLASS(9)
HEAPWARDEN_FRAME_CLASS(10)

HEAPWARDEN_EXPORT void __asan_suppress_fake_stack() { ++fakeFramesSuppressed; }
HEAPWARDEN_EXPORT void __asan_unsuppress_fake_stack() {
  fakeFramesSuppressed -= fakeFramesSuppressed != 0;
}

HEAPWARDEN_EXPORT const void *__asan_get_current_fake_stack() {
  return __asan_option_detect_stack_use_after_return ? ownFakeStack() : nullptr;
}

/// A fiber may hold frames of several threads' fake stacks, so any of those will do.
HEAPWARDEN_EXPORT void *__asan_addr_is_in_fake_stack(void *stack, void *address, void **begin,
                                                     void **end) {
  constexpr size_t headerBytes = 32;
  const std::optional<FakeFrame> frame = stack ? fakeFrameAt(addressOf(address)) : std::nullopt;
  if (!frame || !frame->isInUse)
    return nullptr;
  if (begin)
    *begin = pointerTo(frame->bytes.begin + headerBytes);
  if (end)
    *end = pointerTo(frame->bytes.end);
  return pointerTo(frame->sp);
}
