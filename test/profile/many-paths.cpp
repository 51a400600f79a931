// A cache that many call paths fill, each by little, is named once.
// RUN: %fresh && heapwarden --light g++ -g %s -o program
// RUN: heapwarden run --profile -- ./program 2>&1 | FileCheck %s --implicit-check-not='keeps growing'
#include <unistd.h>
#include <vector>

struct Session {
  Session *next;
  long id[7];
} *sessions;

void remember() {
  // CHECK: many-paths.cpp:[[@LINE+2]]: note: keeps growing: {{.*}} 'new Session' on {{[0-9]+}} call paths
  // CHECK: held by the global 'sessions'
  sessions = new Session{sessions};
}

void handle() {
  remember();
  remember();
  remember();
  remember();
  remember();
}

// So is a table that is large only when its paths are added up.
// CHECK: large, but not growing:
// CHECK-NEXT: 2.0 MiB {{.*}}many-paths.cpp:[[@LINE+4]]: 'new char[]'
// CHECK: the peak was
// CHECK-NEXT: 2.0 MiB {{.*}}many-paths.cpp:[[@LINE+2]]: 'new char[]', 4 blocks
char *tables[4];
void load(int index) { tables[index] = new char[1 << 19]; }

int main() {
  load(0);
  load(1);
  load(2);
  load(3);
  for (int round = 0; round < 40; ++round) {
    handle();
    handle();
    handle();
    handle();
    handle();
    std::vector<char> reply(100000);
    usleep(5000);
  }
}
