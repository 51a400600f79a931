// A use after return is found wherever the user's own ASan would find it, and only there.
// RUN: heapwarden clang++ -w -g -O1 -fsanitize=address -pthread %s -o %t.clang
// RUN: heapwarden g++ -w -g -fsanitize=address -pthread %s -o %t.gcc
// RUN: heapwarden clang++ -w -g -pthread %s -o %t.unasked
// RUN: %status 23 heapwarden run -- %t.clang late 2>&1 | FileCheck %s --check-prefix=LATE
// RUN: ASAN_OPTIONS=detect_stack_use_after_return=0 heapwarden run -- %t.clang late
// RUN: export ASAN_OPTIONS=detect_stack_use_after_return=1 && heapwarden run -- %t.unasked late
// RUN: for program in %t.clang %t.gcc; do \
// RUN:   for fault in late late-after-throws late-from-thread; do \
// RUN:     %status 23 heapwarden run -- $program $fault 2>&1 | FileCheck %s --check-prefix=LATE || exit 1; \
// RUN:   done; \
// RUN:   %status 23 heapwarden run -- $program live 2>&1 | FileCheck %s --check-prefix=LIVE && \
// RUN:   %status 23 heapwarden run -- $program swept 2>&1 | FileCheck %s --check-prefix=SWEPT && \
// RUN:   %status 23 heapwarden run -- $program leak 2>&1 | FileCheck %s --check-prefix=LEAK && \
// RUN:   heapwarden run -- $program correct || exit 1; \
// RUN: done
#include "../runtime/Inputs/require.h"
#include <cstdlib>
#include <cstring>
#include <sanitizer/asan_interface.h>
#include <semaphore.h>
#include <string_view>
#include <thread>
#include <unistd.h>

#define APART __attribute__((noinline))

static int *volatile escaped;
static void *volatile sink;
static volatile int four = 4;

APART static void use(void *local) { asm volatile("" : : "r"(local) : "memory"); }

APART static void escape(bool throws = false) {
  int counts[4] = {};
  escaped = counts;
  if (throws)
    throw 1;
}

APART static void late() {
  // LATE: return.cpp:[[#@LINE+1]]: error: write of 4 bytes {{.*}}the local 'counts' of 16 bytes, after its function has returned [use-after-return]
  escaped[1] = 1;
  // LATE: declared here
  // LATE: 1 finding (1 use-after-return)
}

APART static void live() {
  int values[4] = {};
  escaped = values;
  // LIVE-DAG: return.cpp:[[#@LINE+1]]: error: write{{.*}}the local 'values'{{.*}}[overrun]
  escaped[four] = 1;
  {
    int inner = 0;
    escaped = &inner;
  }
  // LIVE-DAG: return.cpp:[[#@LINE+1]]: error: write{{.*}}the local 'inner'{{.*}}[use-after-scope]
  *escaped = 1;
  escaped = values;
  // LIVE-DAG: return.cpp:[[#@LINE+1]]: error: {{.*}}stack{{.*}}[invalid-free]
  free(escaped);
}

APART static void fill(char **place) { *place = static_cast<char *>(malloc(40)); }
APART static void release(char **place) { free(*place); }

APART static void churn(int rounds) {
  while (rounds--)
    free(sink = malloc(40));
}

/// Only a fake frame points to the released block, which must not be handed out again.
APART static void swept() {
  char *kept[1];
  for (volatile int round = 0; round < 20000; ++round)
    fill(kept), release(kept);
  for (int round = 0; round < 1000; ++round) {
    churn(1000);
    REQUIRE(__asan_address_is_poisoned(*static_cast<char *volatile *>(kept)));
  }
  // SWEPT: return.cpp:[[#@LINE+1]]: error: write{{.*}}[use-after-free]
  *static_cast<volatile char *>(kept[0]) = 1;
}

APART static void lose(bool throws) {
  char *kept[1];
  fill(kept);
  use(kept);
  if (throws)
    throw 1;
}
// LEAK: 80 bytes leaked

APART static int recurse(int depth) {
  alignas(128) char room[200];
  REQUIRE(reinterpret_cast<size_t>(room) % 128 == 0);
  memset(room, depth, sizeof room);
  use(room);
  const int below = depth ? recurse(depth - 1) : 0;
  REQUIRE(room[199] == static_cast<char>(depth));
  return below + 1;
}

[[noreturn]] APART static void holdAndEnd(sem_t *held) {
  char *kept[1];
  fill(kept);
  void *begin = nullptr, *end = nullptr;
  REQUIRE(__asan_addr_is_in_fake_stack(__asan_get_current_fake_stack(), kept, &begin, &end));
  REQUIRE(begin <= kept && kept < end);
  churn(100);
  if (!held)
    exit(0);
  sem_post(held);
  for (;;)
    pause();
}

int main(int, char **arguments) {
  const std::string_view what = arguments[1];
  for (int round = 0; what == "late-after-throws" && round < 40000; ++round)
    try {
      escape(/*throws=*/true);
    } catch (int) {
    }
  if (what == "late-from-thread")
    std::thread(escape, false).join();
  else
    escape();
  if (what.substr(0, 4) == "late")
    late();
  if (what == "live")
    live();
  if (what == "swept")
    swept();
  if (what == "leak")
    try {
      lose(/*throws=*/false);
      lose(/*throws=*/true);
    } catch (int) {
    }
  if (what == "correct") {
    static sem_t held;
    sem_init(&held, 0, 0);
    REQUIRE(recurse(5000) == 5001);
    std::thread(holdAndEnd, &held).detach();
    sem_wait(&held);
    holdAndEnd(nullptr);
  }
}
