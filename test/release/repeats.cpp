// A million repeats are one finding with a count, and each block is still released.
// RUN: heapwarden g++ -w %s -o %t
// RUN: (ulimit -v 2000000; %status 23 heapwarden run --json %t.json -- %t) 2>&1 | FileCheck %s
// RUN: grep -q '"count": *1000000' %t.json
// CHECK: 1 finding
int main() {
  for (int repeat = 0; repeat < 1000000; ++repeat)
    delete new char[4000];
}
