// Growth of other shapes, in a forked child whose other threads allocate all the while.
// RUN: %fresh && heapwarden g++ -g -O1 -pthread %s -o checked && heapwarden --light g++ -g -O1 -pthread %s -o light
// RUN: for program in checked light; do heapwarden run --profile -- ./$program 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not='keeps growing' || exit 1; done
// RUN: heapwarden run --profile -- ./checked alone 2>&1 | FileCheck %s --check-prefix=ALONE
// ALONE: held by a local of 'main' -> std::list of 'Entry'
// ALONE: held by a local of 'serve' -> std::vector of 'long'
#include <atomic>
#include <cstdlib>
#include <list>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <vector>

struct Entry {
  long words[16];
};
std::atomic<long> served, churned;
constexpr long requests = 10000;

void churn() {
  for (long done = 0; done < requests; usleep(100))
    for (; done < served; ++done, ++churned) {
      void *volatile block = malloc(done % 64 ? 200 : 100000);
      free(block);
    }
}

__attribute__((noinline)) void serve(std::list<Entry> &entries) {
  std::vector<long> history;
  std::list<Entry> bounded;
  for (; served < requests; ++served) {
    // CHECK: shapes.cpp:[[@LINE+2]]: note: keeps growing: {{.*}} a std::list of 'Entry'
    // CHECK: held by a local of {{'main'|the main thread}} -> std::list of 'Entry'
    entries.emplace_back();
    // CHECK: shapes.cpp:[[@LINE+1]]: note: keeps growing: {{.*}} in 1 block made by a std::vector
    history.push_back(served);
    // It levels off half way.
    if (bounded.size() < requests / 2)
      bounded.emplace_back();
    for (volatile int step = 0; step < 30000; step = step + 1)
      ;
    // However the threads are scheduled, they keep in step.
    while (served % 100 == 0 && churned < 2 * served)
      usleep(100);
  }
}

int main(int count, char **) {
  std::list<Entry> entries;
  if (count > 1) {
    churned = 2 * requests;
    serve(entries);
    return 0;
  }
  if (fork() != 0)
    return wait(nullptr) < 0;
  std::thread first(churn), second(churn);
  serve(entries);
  first.join();
  second.join();
}
