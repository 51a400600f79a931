// RUN: %fresh && heapwarden gcc -g %s -o service
// RUN: env HEAPWARDEN_OPTIONS=check_signal=10 heapwarden run --profile -- ./service 2>&1 | FileCheck %s
// RUN: env HEAPWARDEN_OPTIONS=check_signal=10:reachable=1 ./service 2>&1 | FileCheck %s
// RUN: env HEAPWARDEN_OPTIONS=check_signal=10 ./service 2>&1 | count 0
#include <signal.h>
#include <stdlib.h>

struct session {
  struct session *next;
  char name[56];
};
struct session *sessions;

static void open_sessions(int count) {
  while (count--) {
    struct session *session = malloc(sizeof *session);
    session->next = sessions;
    sessions = session;
  }
}

int main(void) {
  void *volatile buffer = malloc(10240);
  for (int round = 0; round < 2; ++round) {
    open_sessions(16);
    raise(SIGUSR1);
    free(buffer);
    buffer = NULL;
  }
}
// CHECK: note: snapshot of ./service {{.*}}; 11.0 KiB live in 17 blocks:
// CHECK-NEXT: 10.0 KiB {{.*}}snapshots.c:23: 'malloc', 1 block
// CHECK-NEXT: 1.0 KiB {{.*}}snapshots.c:16: 'malloc' for '{{.*}}session', 16 blocks
// CHECK-NEXT: note: snapshot of ./service {{.*}}; 2.0 KiB live in 32 blocks:
// CHECK: note: -9.0 KiB since the snapshot at
// CHECK-NEXT: -10.0 KiB {{.*}}snapshots.c:23: 'malloc', now 0 bytes
// CHECK-NEXT: +1.0 KiB {{.*}}snapshots.c:16: {{.*}}, now 2.0 KiB
