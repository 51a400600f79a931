// A program runs to its verdict under a filter that allows only what docs/limits.md lists.
// RUN: sed -n '/^## Seccomp/,/^## P/p' %root/docs/limits.md | grep -o '`[a-z0-9_]*`' | tr -d '`' \
// RUN:   | grep -vx -e heapwarden -e stop_at_first > %t.listed
// RUN: sed 's/.*/ALLOW(&),/' %t.listed > %t.inc
// RUN: heapwarden gcc -w -pthread -DLIST='"%t.inc"' %s -o %t
// RUN: %status 23 heapwarden run -- %t 2>&1 | FileCheck %s
// CHECK: 2 findings (1 double-free, 1 leak); 22 bytes leaked; 2 processes checked{{$}}

// The list has every call that the runtime makes by number.
// RUN: grep -rhoE 'systemCall\(SYS_[a-z0-9_]+' %root/runtime | cut -d_ -f2- > %t.made
// RUN: not grep -vxFf %t.listed %t.made
#include "../runtime/Inputs/require.h"
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define ALLOW(name)                                                                                \
  BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_##name, 0, 1),                                           \
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)

static void *volatile block;

static void *idle(void *unused) {
  for (;;)
    pause();
}

int main(void) {
  struct sock_filter filter[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
#include LIST
      // The program's own.
      ALLOW(clone3), ALLOW(rseq), ALLOW(set_robust_list), ALLOW(pause),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS)};
  const struct sock_fprog program = {sizeof filter / sizeof *filter, filter};
  REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
  REQUIRE(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0);

  if (fork() == 0) {
    free(block = malloc(1));
    free(block);
    return 0;
  }
  wait(NULL);
  pthread_t thread;
  pthread_create(&thread, NULL, idle, NULL);
  for (int round = 0; round < 2000; ++round)
    free(block = malloc(round * 100));
  block = malloc(22);
  block = NULL;
}
