#include <gtest/gtest.h>

static void handle(int code) {
  long *volatile reply = new long;
  if (code != 404)
    delete reply;
}

TEST(Web_Server, Found) { handle(200); }
TEST(Web_Server, Not_Found) { handle(404); }
