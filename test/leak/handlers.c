// A program's handler may do whatever it does without the runtime, wherever it interrupts that.
// RUN: heapwarden gcc -w -O1 %s -o %t
// RUN: for action in exit fork jump allocate; do \
// RUN:   echo $action && timeout -s KILL 120 heapwarden run --no-leak-check -- %t $action || exit 1; \
// RUN: done

// A fault cannot wait until the runtime has done. If its handler ends the process, that is a gap.
// RUN: %status 125 timeout -s KILL 120 heapwarden run -- %t fault 2>&1 | FileCheck %s
// CHECK: had no leak scan: a signal handler ended the process in the middle of heapwarden's own work
#define _GNU_SOURCE
#include "../runtime/Inputs/require.h"
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sanitizer/lsan_interface.h>
#include <setjmp.h>
#include <signal.h>
#include <stddef.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static sigjmp_buf start;
static volatile int calls;
static void *volatile kept;

static void churn(void) {
  static unsigned size;
  size = size * 5 + 1;
  void *volatile block = malloc(size % 4 ? 24 : size % 60000);
  free(block);
}

static void release(void) { free(kept); }
static void leave(int signal) { exit(0); }
static void jump(int signal) { siglongjmp(start, 1); }

static void awaitChild(void) {
  int status;
  REQUIRE(wait(&status) > 0 && status == 0);
}

static void forkChild(int signal) {
  if (fork() == 0)
    _exit(0);
  awaitChild();
  ++calls;
}

static void allocate(int signal) {
  static char *held[8];
  char **slot = &held[calls++ % 8];
  REQUIRE(!*slot || strcmp(*slot, "still the handler's own") == 0);
  free(*slot);
  *slot = strcpy(malloc(24), "still the handler's own");
}

static void churnUntilCalled(void (*handler)(int), int times) {
  signal(SIGALRM, handler);
  calls += sigsetjmp(start, 1);
  while (calls < times) {
    const int before = calls;
    ualarm(50 + calls % 200, 0);
    while (calls == before)
      churn();
  }
}

static void leaveOrRefuse(int signal, siginfo_t *info, void *context) {
  if (calls++ == 0)
    exit(0);
  ((ucontext_t *)context)->uc_mcontext.gregs[REG_RAX] = -ENOMEM;
}

static void trapMappings(void) {
  struct sock_filter trap[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mmap, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
  REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
  REQUIRE(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, trap}) == 0);
}

int main(int count, char **arguments) {
  kept = malloc(30000);
  atexit(release);
  if (strcmp(arguments[1], "fork") == 0)
    churnUntilCalled(forkChild, 100);
  if (strcmp(arguments[1], "jump") == 0)
    churnUntilCalled(jump, 1000);
  if (strcmp(arguments[1], "allocate") == 0)
    churnUntilCalled(allocate, 3000);
  for (; strcmp(arguments[1], "exit") == 0 && calls < 60; ++calls) {
    if (fork() == 0)
      churnUntilCalled(leave, calls + 1);
    awaitChild();
  }
  if (strcmp(arguments[1], "fault") == 0) {
    const struct sigaction action = {.sa_sigaction = leaveOrRefuse,
                                     .sa_flags = SA_SIGINFO | SA_NODEFER};
    sigaction(SIGSYS, &action, NULL);
    trapMappings();
    // The list of roots is mapped, under a lock, when the first is registered.
    __lsan_register_root_region(&kept, sizeof kept);
  }
}
