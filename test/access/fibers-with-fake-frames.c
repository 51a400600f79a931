// Fibers take turns on one stack. One that starts or ends there leaves the others' fake frames alone,
// and the frames of those that have ended do not use up the fake stack.
// RUN: heapwarden clang -w -g -O1 -fsanitize=address %s -o %t
// RUN: %status 23 heapwarden run -- %t 2>&1 | FileCheck %s
#include "../runtime/Inputs/require.h"
#include <sanitizer/common_interface_defs.h>
#include <ucontext.h>

enum { stackBytes = 1 << 15 };

static _Alignas(16) char stack[stackBytes], copy[stackBytes];
static ucontext_t scheduler, waiting, brief;
static int *volatile escaped;
static void *schedulerFrames, *waitingFrames;
static const void *homeBottom;
static size_t homeSize;

static __attribute__((noinline)) void work(int waits) {
  int kept[200] = {7};
  escaped = kept;
  if (waits) {
    __sanitizer_start_switch_fiber(&waitingFrames, homeBottom, homeSize);
    swapcontext(&waiting, &scheduler);
    __sanitizer_finish_switch_fiber(waitingFrames, NULL, NULL);
    escaped = kept;
    REQUIRE(*escaped == 7);
  }
  *escaped = 0;
  __sanitizer_start_switch_fiber(NULL, homeBottom, homeSize);
  setcontext(&scheduler);
}

static void fiber(int waits) {
  int early[200] = {0};
  escaped = early;
  __sanitizer_finish_switch_fiber(NULL, &homeBottom, &homeSize);
  work(waits);
}

static __attribute__((noinline)) void resume(ucontext_t *context) {
  __sanitizer_start_switch_fiber(&schedulerFrames, stack, stackBytes);
  swapcontext(&scheduler, context);
  __sanitizer_finish_switch_fiber(schedulerFrames, NULL, NULL);
}

static void start(ucontext_t *context, int waits) {
  getcontext(context);
  context->uc_stack = (stack_t){.ss_sp = stack, .ss_size = stackBytes};
  makecontext(context, (void (*)(void))fiber, 1, waits);
  resume(context);
}

static __attribute__((no_sanitize("address"))) void move(volatile char *to, const char *from) {
  for (int index = 0; index < stackBytes; ++index)
    to[index] = from[index];
}

static __attribute__((noinline)) void escape(void) {
  int late[200] = {0};
  escaped = late;
}

int main(void) {
  start(&waiting, 1);
  move(copy, stack);
  for (int count = 0; count < 3000; ++count)
    start(&brief, 0);
  move(stack, copy);
  resume(&waiting);
  escape();
  // CHECK: frames.c:[[#@LINE+2]]: error: {{.*}}the local 'late'
  // CHECK: 1 finding (1 use-after-return)
  *escaped = 1;
}
