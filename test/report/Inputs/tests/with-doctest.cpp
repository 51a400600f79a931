#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>

TEST_CASE("keeps its row") { delete new short; }

TEST_CASE("loses <its> row") {
  SUBCASE("at once") { new short; }
}
