// RUN: heapwarden g++ -w -g %s -lgtest -lgtest_main -o %t
// RUN: %status 23 %t 2> /dev/null | FileCheck %s
// RUN: %t --gtest_filter=-Listener.Leaks
#include <heapwarden/gtest_listener.h>

// CHECK: OK ] Listener.InitialisesStatic
TEST(Listener, InitialisesStatic) {
  static const std::string *text = new std::string(100, 'x');
  EXPECT_EQ(text->size(), 100U);
}

// CHECK: This test leaked memory
// CHECK: FAILED ] Listener.Leaks
TEST(Listener, Leaks) { EXPECT_EQ(*new int(1), 1); }

// CHECK: OK ] Listener.IsNotBlamedForAnEarlierLeak
TEST(Listener, IsNotBlamedForAnEarlierLeak) {
  const heapwarden::IgnoreScope ignored;
  EXPECT_EQ(*new int(1), 1);
}
