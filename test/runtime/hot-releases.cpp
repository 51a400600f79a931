// A smart pointer's release is cut at a recursion of the user's, but not at a library's, beyond
// which the user's line lies.
// RUN: for level in -O0 -O2; do heapwarden g++ -g $level %s -o %t || exit 1; \
// RUN:   %status 23 heapwarden run --json %t.json -- %t 2>&1 | FileCheck %s || exit 1; \
// RUN:   python3 -c 'import json, sys; print([f["released"].get("cut", False) for f in json.load(sys.stdin)["findings"]])' \
// RUN:     < %t.json | FileCheck --check-prefix=CUT %s || exit 1; \
// RUN:   python3 -c 'import json, sys; sys.exit(str(json.load(sys.stdin)["findings"][0]["released"]["stack"]).count("evaluate") > 2)' \
// RUN:     < %t.json || exit 1; \
// RUN: done
// CUT: [True, False]
#include <map>
#include <memory>

static unsigned state = 1;
static unsigned next() { return (state = state * 1664525 + 1013904223) >> 8; }

static long *volatile stale;
static volatile long sink;

[[gnu::noinline]] static long *evaluate(unsigned size) {
  if (size <= 1)
    return new long(1);
  const unsigned split = 1 + next() % (size - 1);
  const std::unique_ptr<long> left(evaluate(split));
  const std::unique_ptr<long> right(evaluate(size - split));
  if (size == 2)
    stale = right.get();
  return new long(*left + *right);
}

struct Owner {
  long *part = new long(0);
  ~Owner() { delete part; }
};

int main() {
  for (int round = 0; round < 100; ++round)
    delete evaluate(2000);
  // CHECK: hot-releases.cpp:[[#@LINE+1]]: error: {{.*}}[use-after-free]
  sink = *stale;

  std::map<unsigned, Owner> owners;
  for (int round = 0; round < 100; ++round) {
    for (int count = 0; count < 2000; ++count)
      owners[next()];
    stale = reinterpret_cast<long *>(&owners.begin()->second);
    // CHECK: hot-releases.cpp:[[#@LINE+4]]: error: {{.*}}[use-after-free]
    // CHECK: hot-releases.cpp:[[#@LINE+1]]: note: released
    owners.clear();
  }
  sink = *stale;
}
