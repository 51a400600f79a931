// The scan stops threads and reads their stacks in a process that may not use ptrace.
// RUN: heapwarden gcc -w -pthread %s -o %t && %status 23 heapwarden run -- %t 2>&1 | FileCheck %s
// CHECK: 1 finding (1 leak); 22 bytes leaked
#include "../runtime/Inputs/require.h"
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <semaphore.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static sem_t ready;

static void *hold(void *unused) {
  void *volatile held = malloc(11);
  sem_post(&ready);
  pause();
  return held;
}

int main(void) {
  struct sock_filter killOnPtrace[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_ptrace, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
  REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
  REQUIRE(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, killOnPtrace}) == 0);

  pthread_t thread;
  sem_init(&ready, 0, 0);
  pthread_create(&thread, NULL, hold, NULL);
  sem_wait(&ready);
  return !malloc(22);
}
