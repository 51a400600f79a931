#ifdef GOOGLETEST
#include <gtest/gtest.h>
struct Fixture : testing::Test {};
#else
#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>
struct Fixture {};
#endif

char *volatile sink;
volatile int size = 10;

__attribute__((noinline)) void lose(int factor) {
  sink = new char[size * factor];
  sink = nullptr;
}

// An `asm` in this namesake of a test's body would not compile.
struct Namesake {
  constexpr inline void TestBody() {}
};
struct WithAttribute {
  constexpr __attribute__((always_inline)) void TestBody() {}
};
struct TypeFirst {
  void constexpr TestBody() {}
};
static_assert((Namesake().TestBody(), WithAttribute().TestBody(), TypeFirst().TestBody(), true));

#ifdef GOOGLETEST
TEST(Plain, First) { lose(2); }
TEST_F(Fixture, Second) { lose(1); }
#else
TEST_CASE("Plain.First") { lose(2); }
TEST_CASE_FIXTURE(Fixture, "Fixture.Second") { lose(1); }
#endif
