// Prints the nanoseconds for one allocation and its release, by family, size, threads and depth,
// and for one call of a checked library function.
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <string>
#include <thread>

namespace {

struct Small {
  long words[4];
};

void *escaped(void *block) {
  asm volatile("" : "+r"(block) : : "memory");
  *static_cast<char *>(block) = 1;
  return block;
}

template <class Operation>
[[gnu::noinline]] void repeat(int depth, long count, Operation operation) {
  if (depth > 0)
    repeat(depth - 1, count, operation);
  for (long done = 0; depth == 0 && done < count; ++done)
    operation();
  asm volatile("");
}

template <class Operation>
void measure(const char *name, long count, Operation operation, int depth = 0,
             bool twoThreads = false) {
  const auto start = std::chrono::steady_clock::now();
  std::thread other;
  if (twoThreads)
    other = std::thread(repeat<Operation>, depth, count, operation);
  repeat(depth, count, operation);
  if (twoThreads)
    other.join();
  const std::chrono::duration<double, std::nano> elapsed = std::chrono::steady_clock::now() - start;
  std::printf("%s\t%.1f\n", name, elapsed.count() / count);
}

template <size_t Size> void mallocAndFree() { free(escaped(malloc(Size))); }

template <class T> T unknown(T value) {
  asm volatile("" : "+r"(value) : : "memory");
  return value;
}

void measureCalls(size_t length) {
  const std::string left(length, 'a');
  std::string right = left;
  const auto time = [&](const char *function, auto call) {
    measure((function + (" " + std::to_string(length) + " B")).c_str(), 5'000'000,
            [&] { unknown(call(unknown(right.data()), unknown(left.data()), unknown(length))); });
  };
  time("strlen", [](char *text, const char *, size_t) { return strlen(text); });
  time("strcmp", [](char *one, const char *other, size_t) { return strcmp(one, other); });
  time("memcpy", [](char *to, const char *from, size_t size) { return memcpy(to, from, size); });
}

} // namespace

int main() {
  constexpr long many = 2'000'000;
  const auto small = [] { mallocAndFree<32>(); };
  measure("malloc 32 B", many, small);
  measure("new 32 B", many, [] { delete static_cast<Small *>(escaped(new Small)); });
  measure("new[] 200 B", many, [] { delete[] static_cast<int *>(escaped(new int[50])); });
  measure("calloc 200 B", many, [] { free(escaped(calloc(1, 200))); });
  measure("realloc 32 to 200 B", many, [] { free(escaped(realloc(escaped(malloc(32)), 200))); });
  measure("aligned_alloc 64 B", many, [] { free(escaped(aligned_alloc(64, 64))); });
  measure("malloc 4 KiB", many / 4, [] { mallocAndFree<4096>(); });
  measure("malloc 64 KiB", many / 20, [] { mallocAndFree<65536>(); });
  measure("malloc 1 MiB", many / 200, [] { mallocAndFree<1 << 20>(); });
  measure("malloc 64 MiB", 200, [] { mallocAndFree<64 << 20>(); });
  measure("malloc 32 B, 30 frames deep", many, small, 30);
  measureCalls(11);
  measureCalls(1000);
  char line[32];
  measure("snprintf", many, [&] { snprintf(line, sizeof line, "%s %d", unknown("word"), 7); });
  std::mutex mutex;
  measure("mutex", 5 * many, [&] { const std::lock_guard locked(mutex); });
  // From here on, glibc and the runtime both know that there are threads.
  measure("malloc 32 B, two threads", many, small, 0, true);
  measure("malloc 64 KiB, two threads", many / 20, [] { mallocAndFree<65536>(); }, 0, true);
}
