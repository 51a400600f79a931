// The pool's thread is started by the first test, and works for all of them.
#include <future>
#include <gtest/gtest.h>
#include <thread>

static void runInPool(bool leaks) {
  static std::atomic<std::packaged_task<void()> *> next;
  [[maybe_unused]] static const bool isStarted =
      (std::thread([] {
         for (;; std::this_thread::sleep_for(std::chrono::milliseconds(1)))
           if (auto *task = next.exchange(nullptr))
             std::packaged_task<void()>(std::move(*task))();
       }).detach(),
       true);
  std::packaged_task<void()> task([leaks] {
    char *volatile reply = new char[100];
    if (!leaks)
      delete[] reply;
    reply = nullptr;
  });
  std::future<void> done = task.get_future();
  next = &task;
  done.get();
}

TEST(Pool, Starts) { runInPool(false); }
TEST(Pool, Leaks) { runInPool(true); }
TEST(Pool, Ends) { runInPool(false); }

struct Database : testing::Test {
  void SetUp() override { rows = new char[20]; }
  char *rows = nullptr, *index = new char[10];
};
TEST_F(Database, Opens) {}
