// ASan's malloc and free hooks hear of every block, also at a busy site and in a later thread.
// RUN: heapwarden clang++ -O1 -fvisibility=hidden -fsanitize=address,undefined -pthread %s -o %t && %t
// RUN: heapwarden --light g++ -static -pthread %s -o %t && %t
#include "../runtime/Inputs/require.h"
#include <cstdlib>
#include <thread>

extern "C" int __sanitizer_install_malloc_and_free_hooks(void (*)(const volatile void *, size_t),
                                                         void (*)(const volatile void *));
extern "C" size_t __sanitizer_get_allocated_size(const volatile void *);

static volatile long namedCalls, made, releases, liveBytes;
static void *volatile sink;

#ifdef __clang__
extern "C" void __sanitizer_malloc_hook(const volatile void *, size_t) {
  namedCalls = namedCalls + 1;
}
#endif

static void onAllocation(const volatile void *, size_t size) {
  made = made + 1;
  liveBytes = liveBytes + size;
}

static void onRelease(const volatile void *block) {
  releases = releases + 1;
  liveBytes = liveBytes - __sanitizer_get_allocated_size(block);
}

constexpr long rounds = 20000;

static void churn() {
  for (long round = 0; round < rounds; ++round) {
    free(sink = realloc(sink = calloc(1, 20), 24));
    delete static_cast<int *>(sink = new int);
  }
}

static void churnAndCount() {
  const long madeBefore = made, releasesBefore = releases, bytesBefore = liveBytes;
  churn();
  REQUIRE(made - madeBefore == 3 * rounds && releases - releasesBefore == 3 * rounds);
  REQUIRE(liveBytes == bytesBefore);
}

int main() {
  churn();
#ifdef __clang__
  REQUIRE(namedCalls >= 3 * rounds);
#endif
  REQUIRE(__sanitizer_install_malloc_and_free_hooks(onAllocation, nullptr) == 0);
  REQUIRE(__sanitizer_install_malloc_and_free_hooks(onAllocation, onRelease) == 1);
  churnAndCount();
  std::thread(churnAndCount).join();
}
