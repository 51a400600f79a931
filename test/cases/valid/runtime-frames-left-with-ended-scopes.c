// Expect: clean
// Flags: -pthread
// A frame with a local whose scope has ended is left without returning. Later locals lie there.
#define _GNU_SOURCE
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

typedef void Way(void);

static void fill(volatile char *bytes, int count) {
  while (count--)
    bytes[count] = 1;
}

static void descend(int depth) {
  char later[64];
  fill(later, sizeof later);
  if (depth)
    descend(depth - 1);
}

static void leave(Way *way) {
  {
    char ended[8192];
    fill(ended, sizeof ended);
  }
  way();
}

static sigjmp_buf landing;
static ucontext_t resumed, abandoned;

static void byJump(void) { siglongjmp(landing, 1); }
static void onSignal(int signal) { siglongjmp(landing, signal); }
static void bySignal(void) { raise(SIGUSR1); }
static void byExec(void) { execl("/bin/true", "true", NULL); }
static void bySetContext(void) { setcontext(&resumed); }
static void bySwapContext(void) { swapcontext(&abandoned, &resumed); }

static void byCancellation(void) {
  pthread_cancel(pthread_self());
  pthread_testcancel();
}

static void cleanUp(void *unused) { descend(20); }

static void *cancelled(void *unused) {
  pthread_cleanup_push(cleanUp, NULL);
  leave(byCancellation);
  pthread_cleanup_pop(0);
  return NULL;
}

static void comeBack(Way *way) {
  volatile int passes = 0;
  getcontext(&resumed);
  if (!passes++ && !sigsetjmp(landing, 1))
    leave(way);
  descend(20);
}

static void fiber(void) { comeBack(byJump); }

int main(void) {
  static char signalStack[1 << 16], fiberStack[1 << 17];
  sigaltstack(&(stack_t){.ss_sp = signalStack, .ss_size = sizeof signalStack}, NULL);
  sigaction(SIGUSR1, &(struct sigaction){.sa_handler = onSignal, .sa_flags = SA_ONSTACK}, NULL);
  comeBack(bySignal);
  comeBack(bySetContext);
  comeBack(bySwapContext);

  if (!vfork()) {
    leave(byExec);
    _exit(1);
  }
  wait(NULL);
  descend(20);

  pthread_t thread;
  pthread_create(&thread, NULL, cancelled, NULL);
  pthread_join(thread, NULL);

  ucontext_t home, onFiber;
  getcontext(&onFiber);
  onFiber.uc_stack = (stack_t){.ss_sp = fiberStack, .ss_size = sizeof fiberStack};
  onFiber.uc_link = &home;
  makecontext(&onFiber, fiber, 0);
  swapcontext(&home, &onFiber);
  puts("done");
}
