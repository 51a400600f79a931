// Locals and globals, by name and size. The program goes on after each.
// RUN: heapwarden g++ -w -g -pthread %s -o %t && %status 23 heapwarden run -- %t 2>&1 | FileCheck %s
// RUN: heapwarden g++ -w -g -O2 -flto -pthread %s -o %t && %status 23 heapwarden run -- %t 2>&1 | FileCheck %s
// RUN: heapwarden clang++ -w -g -O2 -pthread %s -o %t && %status 23 heapwarden run -- %t 2>&1 | FileCheck %s
// RUN: heapwarden clang++ -w -g -static -pthread %s -o %t && %status 23 heapwarden run -- %t 2>&1 | FileCheck %s
// RUN: (ulimit -v 400000; %status 23 %t) 2>&1 | FileCheck %s
// CHECK-DAG: went on
#include <pthread.h>
#include <stdio.h>
#include <ucontext.h>

static volatile int one = 1, sink;
int table[12];

[[gnu::noinline]] static void escape(void *pointer) {
  asm volatile("" : : "r"(pointer) : "memory");
}

[[gnu::noinline]] static void locals() {
  int first[4], second[10];
  escape(first), escape(second);
  // CHECK-DAG: variables.cpp:[[#@LINE+1]]: error: write{{.*}}'first'{{.*}}[overrun]
  first[3 + one] = 1;
  // CHECK-DAG: variables.cpp:[[#@LINE+1]]: error: read{{.*}}'second'{{.*}}[underrun]
  sink = second[-one];
  escape(first);
}

[[gnu::noinline]] static void scopes() {
  int *volatile kept;
  {
    int inner[100];
    escape(kept = inner);
  }
  // CHECK-DAG: variables.cpp:[[#@LINE+1]]: error: read{{.*}}'inner'{{.*}}[use-after-scope]
  sink = kept[5];
}

[[gnu::noinline]] static void variableLength() {
  char letters[12 + one];
  escape(letters);
  // CHECK-DAG: variables.cpp:[[#@LINE+1]]: error: read{{.*}}13 bytes{{.*}}[overrun]
  sink = letters[12 + one];
}

static void *readOthers(void *shared) {
  // CHECK-DAG: variables.cpp:[[#@LINE+1]]: error: read{{.*}}'lent'{{.*}}[overrun]
  sink = static_cast<int *>(shared)[2 + one];
  return nullptr;
}

[[gnu::noinline]] static void otherThread() {
  int lent[3] = {};
  pthread_t thread;
  pthread_create(&thread, nullptr, readOthers, lent);
  pthread_join(thread, nullptr);
}

static void onFiber() {
  short own[5];
  escape(own);
  // CHECK-DAG: variables.cpp:[[#@LINE+1]]: error: read{{.*}}'own'{{.*}}[overrun]
  sink = own[4 + one];
}

static void fiber() {
  static char stack[1 << 18];
  ucontext_t back, context;
  getcontext(&context);
  context.uc_stack = {stack, 0, sizeof stack};
  context.uc_link = &back;
  makecontext(&context, onFiber, 0);
  swapcontext(&back, &context);
}

int main() {
  locals();
  scopes();
  variableLength();
  otherThread();
  fiber();
  escape(table);
  // CHECK-DAG: variables.cpp:[[#@LINE+1]]: error: read{{.*}}'table'{{.*}}[overrun]
  sink = table[11 + one];
  fputs("went on\n", stderr);
  // CHECK: 7 findings
}
