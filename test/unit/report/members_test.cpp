#include "tool/report/symbols/members.h"

#include <gtest/gtest.h>

namespace heapwarden::report {
namespace {

std::string memberIn(const char *source, const char *function, const char *file = "a.cpp") {
  const Frame frame = {.function = function, .file = file, .module = "", .line = 1};
  const bool isC = frame.file.ends_with(".c");
  return memberAssignedAt(SourceFile(source, {}), frame, isC ? "strdup" : "new").str();
}

TEST(Members, OfTheOwnClass) {
  EXPECT_EQ(memberIn("T::T() : size(1), data(new char[1]) {}", "T::T()"), "T::data");
  EXPECT_EQ(memberIn("void T::f() { this->data = new char; }", "T::f()"), "T::data");
  EXPECT_EQ(memberIn("void T::f() { char *p = new char;\nchar *at = p; data = p; }", "T::f()"),
            "T::data");
}

TEST(Members, BehindACastByAnAlias) {
  EXPECT_EQ(memberIn("using pointer = char *; void T::f() { data = pointer(new int); }", "T::f()"),
            "T::data");
  EXPECT_EQ(memberIn("typedef char *pointer; void T::f() { int *p = new int;\ndata = pointer(p); }",
                     "T::f()"),
            "T::data");
  EXPECT_EQ(memberIn("using std::size_t; void T::f() { data = measure(new int); }", "T::f()"), "");
}

TEST(Members, InAChainOfAssignments) {
  EXPECT_EQ(memberIn("void T::f() { begin = end = new char; }", "T::f()"), "T::begin");
  EXPECT_EQ(memberIn("void T::f() { char *p = data = new char; }", "T::f()"), "T::data");
  EXPECT_EQ(memberIn("void f(List *l) { l->head = l->tail = new Node; }", "f"), "->head");
}

TEST(Members, OfAnotherObject) {
  EXPECT_EQ(memberIn("void f(Leaf *leaf) { leaf->key = new char; }", "f"), "->key");
  EXPECT_EQ(memberIn("void f(struct user *const u) { u->name = strdup(s); }", "f", "a.c"),
            "user::name");
  EXPECT_EQ(
      memberIn("void f(void) { Group *g = get(); char *p = strdup(s);\ng->name = p; }", "f", "a.c"),
      "Group::name");
}

TEST(Members, AreNeitherLocalsNorGlobals) {
  EXPECT_EQ(memberIn("void T::f() { char *p; p = new char; }", "T::f()"), "");
  EXPECT_EQ(memberIn("void T::f(char *p) { p = new char; }", "T::f(char*)"), "");
  EXPECT_EQ(memberIn("void f() { sink = new char; }", "f()"), "");
  EXPECT_EQ(memberIn("void T::f() { char *p = new char;\nfirst = p; last = p; }", "T::f()"), "");
}

} // namespace
} // namespace heapwarden::report
