// GCC places the read of a capture at the capture list. The report names the statement.
// RUN: heapwarden g++ -g %s -o %t && %status 23 %t 2>&1 | FileCheck %s
// RUN: heapwarden g++ -g -O2 %s -o %t && %status 23 %t 2>&1 | FileCheck %s
#include <functional>

volatile long total;

int main(int argc, char **) {
  auto *task = new std::function<void()>;
  long first = argc, second = 2 * argc;
  *task = [task, first, second] {
    total = first;
    delete task;
    // CHECK: captured-reads.cpp:[[@LINE+1]]: error: read of 8 bytes
    total = second;
  };
  (*task)();
}
