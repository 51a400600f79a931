// A block's latest holder is remembered, however long ago another one held it too.
// RUN: heapwarden g++ -w %s -o %t && %status 23 %t 2>&1 | FileCheck %s
#include <cstdlib>

void *kept[2000];
void **nextKept = kept;

/// Each of `Count` call stacks releases a block that points to 50 live ones.
template <int Count> void releaseOtherHolders() {
  void **holder = new void *[50];
  for (int at = 0; at < 50; ++at)
    holder[at] = *nextKept++ = malloc(1);
  delete[] holder;
  releaseOtherHolders<Count - 1>();
}
template <> void releaseOtherHolders<0>() {}

void lose() {
  // CHECK: held-again.cpp:[[@LINE+1]]: error: 300 bytes in 2 blocks
  char *first = new char[200];
  char *second = new char[100];
  delete[] new char *[2]{first, second};
  releaseOtherHolders<18>();
  // CHECK: held-again.cpp:[[@LINE+1]]: note: the last pointer seen was
  delete[] new char *[3]{nullptr, first, second};
  releaseOtherHolders<6>();
}

int main() { lose(); }
