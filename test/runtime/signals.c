// The program's own handling of signals is as it is without the runtime, under the gate too.
// RUN: gcc -w %s -o %t.plain && %t.plain
// RUN: heapwarden gcc -w %s -o %t && %t && heapwarden run -- %t
#define _GNU_SOURCE
#include "Inputs/require.h"
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static sigjmp_buf recovery;
static void *volatile faultAddress;
static volatile int calls;

static void onFault(int signal, siginfo_t *info, void *context) {
  faultAddress = info->si_addr;
  siglongjmp(recovery, 1);
}

static void count(int signal) { ++calls; }

static int recurse(int depth) {
  volatile char pad[1024] = {1};
  return recurse(depth + 1) + pad[0];
}

static void overflow(void) { recurse(0); }
static void readNull(void) { calls = *(volatile int *)NULL; }
static void breakPipe(void) { raise(SIGPIPE); }

static void abortWithHandler(void) {
  signal(SIGABRT, count);
  abort();
}

static void twiceWithOneShotHandler(void) {
  sysv_signal(SIGUSR1, count);
  raise(SIGUSR1);
  raise(SIGUSR1);
}

static int signalThatEnds(void (*action)(void)) {
  if (fork() == 0) {
    action();
    _exit(0);
  }
  int status;
  wait(&status);
  return WIFSIGNALED(status) ? WTERMSIG(status) : 0;
}

int main(void) {
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  signal(SIGPIPE, SIG_DFL);
  REQUIRE(signalThatEnds(overflow) == SIGSEGV && signalThatEnds(readNull) == SIGSEGV);
  REQUIRE(signalThatEnds(abortWithHandler) == SIGABRT && signalThatEnds(breakPipe) == SIGPIPE);
  REQUIRE(signalThatEnds(twiceWithOneShotHandler) == SIGUSR1);

  static char ownStack[65536];
  stack_t previousStack;
  struct sigaction action = {.sa_sigaction = onFault, .sa_flags = SA_SIGINFO | SA_ONSTACK},
                   previous;
  sigaltstack(&(stack_t){ownStack, 0, sizeof ownStack}, &previousStack);
  sigaction(SIGSEGV, &action, &previous);
  REQUIRE(previousStack.ss_flags == SS_DISABLE && previous.sa_handler == SIG_DFL);
  sigaction(SIGSEGV, NULL, &previous);
  REQUIRE(previous.sa_sigaction == onFault);

  // A page that the program protects in its own block is its own business.
  char *block = valloc(8192);
  mprotect(block, 4096, PROT_NONE);
  if (!sigsetjmp(recovery, 1))
    block[5] = 1;
  REQUIRE(faultAddress == block + 5);
  mprotect(block, 4096, PROT_READ | PROT_WRITE);
  free(block);

  if (!sigsetjmp(recovery, 1))
    overflow();
  REQUIRE(faultAddress != block + 5);
  return 0;
}
