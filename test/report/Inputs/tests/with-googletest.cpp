#include <future>
#include <gtest/gtest.h>

static void handle(int code) {
  long *volatile reply = new long;
  if (code != 404)
    delete reply;
}

// The workers of all three tests have the same stack.
static void call(int code) { std::async(std::launch::async, handle, code).get(); }

TEST(Web_Server, Found) { call(200); }
TEST(Web_Server, Not_Found) { call(404); }
TEST(Web_Server, Moved) { call(301); }
