// Releases that race with each other, and with the hook after `new`.
// RUN: heapwarden g++ -w -std=c++20 -O1 -pthread %s -o %t
// RUN: %status 23 heapwarden run --json %t.json -- %t twice > %t.count
// RUN: %S/Inputs/count-findings %t.json double-free | diff - %t.count
// RUN: heapwarden run -- %t published
#include <atomic>
#include <stdio.h>
#include <stdlib.h>
#include <thread>

// Without a second processor a thread must give way, or the other would wait for its turn.
template <class Condition> static void await(Condition condition) {
  for (int spins = 0; !condition(); ++spins)
    if (spins > 2000)
      std::this_thread::yield();
}

// Of two threads that free one block at once, exactly one is at fault each time.
static void freeTwice() {
  constexpr int batches = 300, blocksInBatch = 200;
  static void *blocks[blocksInBatch];
  static std::atomic<int> started, finished, progress[2];
  const auto work = [](int self) {
    for (int batch = 1; batch <= batches; ++batch) {
      if (self == 0) {
        await([&] { return finished == 2 * (batch - 1); });
        for (void *&block : blocks)
          block = malloc(900);
        started = batch;
      }
      await([&] { return started == batch; });
      for (int index = 0; index < blocksInBatch; ++index) {
        const int step = ++progress[self];
        for (int spins = 0; progress[1 - self] < step && spins < 3000; ++spins) {
        }
        free(blocks[index]);
      }
      ++finished;
    }
  };
  std::jthread other(work, 1);
  work(0);
  printf("%d\n", batches * blocksInBatch);
}

struct Job;
static std::atomic<Job *> published;

struct Job {
  explicit Job(int delay) {
    published = this;
    for (int spins = 0; spins < delay && published; ++spins) {
    }
  }
  ~Job() { asm volatile(""); }
  long payload[4];
};

// The constructor hands its object to a thread that deletes it, before or while the hook runs.
static void deletePublished() {
  static std::atomic<bool> done;
  std::jthread other([] {
    while (!done || published) {
      await([] { return published || done; });
      delete published.exchange(nullptr);
    }
  });
  for (int round = 0; round < 60000; ++round) {
    new Job(round % 400);
    await([] { return !published; });
  }
  done = true;
}

int main(int, char **arguments) { arguments[1][0] == 't' ? freeTwice() : deletePublished(); }
