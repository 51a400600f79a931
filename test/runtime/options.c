// RUN: heapwarden gcc -w %s -o %t
// RUN: %status 23 %t
// RUN: %status 5 env 'HEAPWARDEN_OPTIONS= ExitCode = 5 ::' %t
// RUN: %status 3 env HEAPWARDEN_OPTIONS=exitcode=0 %t
// RUN: %status 3 env HEAPWARDEN_OPTIONS=leaks=0 %t
// RUN: %status 23 env HEAPWARDEN_OPTIONS=reachable=1 %t 2>&1 | FileCheck %s --check-prefix=REACHABLE

// RUN: %status 125 env HEAPWARDEN_OPTIONS=leak=0 %t 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// UNKNOWN: HEAPWARDEN_OPTIONS: 'leak=0': there is no such option
// RUN: %status 125 env HEAPWARDEN_OPTIONS=exitcode=256 %t 2>&1 | FileCheck %s --check-prefix=LARGE
// LARGE: 'exitcode=256': the value is too large
// A script that ignores the program's status must not turn the mistake into a pass.
// RUN: %status 125 env HEAPWARDEN_OPTIONS=leaks=no heapwarden run -- sh -c '%t; true'

// RUN: %status 134 env HEAPWARDEN_OPTIONS=stop_at_first=1 %t twice 2>&1 | FileCheck %s --check-prefix=STOP
// STOP: [double-free]
// STOP-NOT: went on

// Without the tool, the records still give kind, site and type.
// RUN: %status 23 env HEAPWARDEN_OPTIONS=tool=/nonexistent %t 2>&1 | FileCheck %s --check-prefix=RECORDS
#include <stdio.h>
#include <stdlib.h>

struct point {
  int x, y;
};
char *kept;

int main(int count, char **arguments) {
  // RECORDS: "site":"{{.*}}options.c:[[#@LINE+1]]","type":"{{.*}}point"
  struct point *lost = malloc(sizeof *lost);
  // RECORDS: "kind":"leak"
  // REACHABLE: options.c:[[#@LINE+1]]{{.*}}321 bytes{{.*}}reachable
  kept = malloc(321);
  if (count > 1) {
    free(kept);
    free(kept);
    fputs("went on\n", stderr);
  }
  return 3;
}
