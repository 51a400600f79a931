#include "runtime/event/type_name.h"

#include <gtest/gtest.h>

using namespace heapwarden;

namespace {

TEST(TypeName, IsTakenFromEitherCompilersSignature) {
  EXPECT_EQ(typeNameIn("f() [with Type = std::map<int, char [2]>; U = int]"),
            "std::map<int, char [2]>");
  EXPECT_EQ(typeNameIn("f() [Type = void (*)(int, int), U = int]"), "void (*)(int, int)");
  EXPECT_EQ(typeNameIn("f() [Type = int[3]]"), "int[3]");
  EXPECT_EQ(typeNameIn("struct point"), "struct point");
}

TEST(TypeName, KeyIgnoresSpelling) {
  EXPECT_EQ(typeKeyOf("{anonymous}::Log"), typeKeyOf("const (anonymous namespace)::Log"));
  EXPECT_EQ(typeKeyOf("std::__cxx11::basic_string<char>"),
            typeKeyOf("std::basic_string<char, Traits>"));
  EXPECT_EQ(typeKeyOf("main()::Local"), typeKeyOf("Local"));
  EXPECT_NE(typeKeyOf("Log"), typeKeyOf("FlushingLog"));
  EXPECT_NE(typeKeyOf("Outer<int>::Inner"), typeKeyOf("Outer<int>"));
}

TEST(TypeName, UnnamedClassesHaveNoKey) {
  EXPECT_EQ(typeKeyOf("main()::<lambda(int)>"), 0U);
  EXPECT_EQ(typeKeyOf("(lambda at main.cpp:3:9)"), 0U);
  EXPECT_EQ(typeKeyOf("Outer::<unnamed struct>"), 0U);
}

} // namespace
