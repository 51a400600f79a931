// Each fault strikes at a site that has just done the same thing correctly: at once, and after so
// many rounds that only the fast paths can notice it.
// RUN: heapwarden g++ -w -std=c++17 -O1 %s -o %t.default
// RUN: heapwarden --light g++ -w -std=c++17 -O1 %s -o %t.light
// RUN: heapwarden clang++ -w -std=c++17 %s -o %t.frames
// DEFINE: %{run} = %status 23 env HEAPWARDEN_OPTIONS=tool=/nonexistent:leaks=0:guard_pages=0
// DEFINE: %{check} = grep '"kind"' | FileCheck %s --implicit-check-not=kind
// RUN: %{run} %t.default 0 2>&1 | %{check}
// RUN: %{run} %t.default 40000 2>&1 | %{check}
// RUN: %{run} %t.light 0 2>&1 | %{check}
// RUN: %{run} %t.light 40000 2>&1 | %{check}
// RUN: %{run} %t.frames 40000 2>&1 | %{check}
#include <new>
#include <stdlib.h>

struct Plain {
  long value;
};
struct Owner {
  ~Owner() { asm volatile(""); }
  long value;
};
struct Derived : Owner {};
struct Shape {
  virtual ~Shape() {}
};

static long rounds;

// Both allocations are busy too, so that neither block is an early one.
template <class Right, class Wrong, class Undo, class Release>
[[gnu::noinline]] static void strike(Right right, Wrong wrong, Undo undo, Release release) {
  for (long round = 0; round <= rounds; ++round) {
    void *volatile blocks[2] = {right(), wrong()};
    const bool isLast = round == rounds;
    release(blocks[isLast]);
    if (!isLast)
      undo(blocks[1]);
  }
}

[[gnu::noinline, gnu::no_sanitize_address]] static void poke(void *block, long offset) {
  static_cast<volatile char *>(block)[offset] = 1;
}

template <class Step> [[gnu::noinline]] static void repeat(long more, Step step) {
  for (long round = 0; round <= rounds + more; ++round)
    step(round == rounds);
}

static void wrongReleases() {
  const auto deleteArray = [](void *block) { delete[] static_cast<Plain *>(block); };
  // CHECK: "kind":"mismatched-dealloc"{{.*}}"elements":1,
  strike([] { return new Plain; }, [] { return new Plain[1]; }, deleteArray,
         [](void *block) { delete static_cast<Plain *>(block); });
  // CHECK: "kind":"mismatched-dealloc"{{.*}}"bytes":24,
  strike([] { return malloc(24); }, [] { return new Plain[3]; }, deleteArray,
         [](void *block) { free(block); });
  // CHECK: "kind":"mismatched-dealloc"{{.*}}"bytes":40,
  strike([] { return malloc(40); }, [] { return new Plain[5]; }, deleteArray,
         [](void *block) { free(realloc(block, 100)); });
  // CHECK: "kind":"mismatched-dealloc"{{.*}}"bytes":8}
  strike([] { return new Shape; }, [] { return new (malloc(sizeof(Shape))) Shape; }, free,
         [](void *block) { delete static_cast<Shape *>(block); });
  // CHECK: "kind":"wrong-type-delete"{{.*}}"cause":"base"
  strike([] { return new Owner; }, [] { return new Derived; },
         [](void *block) { delete static_cast<Derived *>(block); },
         [](void *block) { delete static_cast<Owner *>(block); });
  // CHECK: "kind":"wrong-type-delete"{{.*}}"cause":"size"
  strike([] { return operator new(20); }, [] { return operator new(24); },
         [](void *block) { operator delete(block); },
         [](void *block) { operator delete(block, 20); });
  // CHECK: "kind":"wrong-type-delete"{{.*}}"cause":"alignment"
  strike([] { return operator new(20); }, [] { return operator new(20, std::align_val_t{16}); },
         [](void *block) { operator delete(block, std::align_val_t{16}); },
         [](void *block) { operator delete(block); });
  // CHECK: "kind":"invalid-free"{{.*}}"offset":16
  strike([] { return malloc(64); }, [] { return static_cast<char *>(malloc(64)) + 16; },
         [](void *block) { free(static_cast<char *>(block) - 16); },
         [](void *block) { free(block); });
}

static void secondReleases() {
  // CHECK: "kind":"double-free"{{.*}}"bytes":50
  repeat(0, [](bool isFaulty) {
    void *volatile block = malloc(50);
    for (volatile int times = 0; times <= isFaulty; times = times + 1)
      free(block);
  });
  // CHECK: "kind":"double-free"{{.*}}"bytes":8
  repeat(0, [](bool isFaulty) {
    Owner *volatile object = new Owner;
    for (volatile int times = 0; times <= isFaulty; times = times + 1)
      delete object;
  });
}

// No instrumentation sees these writes, so only their evidence can tell.
template <long Offset> static void unseenWrite() {
  repeat(0, [](bool isFaulty) {
    void *block = malloc(21);
    poke(block, isFaulty ? Offset : 0);
    free(block);
  });
}

static void unseenWrites() {
  // CHECK: "kind":"overrun"{{.*}}"bytes":21,"offset":21,
  unseenWrite<21>();
  // CHECK: "kind":"overrun"{{.*}}"bytes":21,"offset":31,
  unseenWrite<31>();
  // CHECK: "kind":"underrun"{{.*}}"bytes":21,"offset":-1,
  unseenWrite<-1>();
  // CHECK: "kind":"underrun"{{.*}}"bytes":21,"offset":-16,
  unseenWrite<-16>();
}

static void writeAfterRelease() {
  static void *block;
  // CHECK: "kind":"use-after-free"{{.*}}"bytes":300,
  repeat(100000, [](bool isFaulty) {
    free(block = malloc(300));
    if (isFaulty)
      poke(block, 150);
  });
}

int main(int, char **arguments) {
  rounds = atol(arguments[1]);
  wrongReleases();
  secondReleases();
  unseenWrites();
  writeAfterRelease();
}
