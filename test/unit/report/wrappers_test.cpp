#include "tool/report/symbols/wrappers.h"

#include <gtest/gtest.h>

namespace heapwarden::report {
namespace {

struct Case {
  const char *callee, *source;
};

bool isWrapper(Case each, Handover from = Handover::Result) {
  return handoverAt(SourceFile(each.source, {}), 1, each.callee, from) != Handover::None;
}

TEST(Wrappers, ReturnTheirBlock) {
  for (Case each : std::initializer_list<Case>{
           {"malloc", "void *f(size_t n) { return malloc(n); }"},
           {"malloc", "static char *f(int n) { return (char *)hooks->allocate(n); }"},
           {"malloc", "void *f(int n) { return (*hook)(n); }"},
           {"malloc", "void *f(int n) { void *p; if (!(p = malloc(n))) return 0; return p; }"},
           {"malloc",
            "void *f(int n) { void *p = malloc(n + 8);\n*(int *)p = n; return (char *)p + 8; }"},
           {"calloc",
            "T *f(void) { T *t = calloc(1, 9);\nif (!init(t)) { free(t); return 0; } return t; }"},
           {"malloc", "void *f(size_t n) { return checked(malloc(n)); }"},
           {"malloc", "int f(T **out) { *out = malloc(1); return !*out; }"},
           {"malloc",
            "int f(T **out) { T *t = malloc(1);\nif (!t) return 1; *out = t; return 0; }"},
           {"malloc", "T *f(void) { static const int n = 1; T *t = malloc(n); return t; }"},
           {"malloc", "T *f(void) { T *t = malloc(1);\nif (parse(t) < 0) goto fail; return t;"
                      "fail: if (t) release(t); return 0; }"},
           {"realloc",
            "void *f(void *p, int n) { p = realloc(p, n);\nif (!p) abort(); return p; }"},
           {"malloc", "void *f(int n) { for (;;) { void *p = malloc(n);\nif (p) return p; } }"},
           {"new", "struct W { static W *create() { return new W; } };"},
           {"new", "std::unique_ptr<W> f() { return std::unique_ptr<W>(new W(1)); }"},
           {"make_shared", "auto f() { auto w = std::make_shared<W>();\nw->a = 1; return w; }"}})
    EXPECT_TRUE(isWrapper(each)) << each.source;
}

TEST(Wrappers, NeitherKeepNorLoseIt) {
  for (Case each : std::initializer_list<Case>{
           {"malloc", "void f(void) { char *p = malloc(1); use(p); }"},
           {"malloc", "T *f(T *t) { t->name = malloc(1); return t; }"},
           {"malloc", "T *f(void) { global = malloc(1); return global; }"},
           {"malloc", "T *f(void) { static T *t; if (!t) t = malloc(1); return t; }"},
           {"malloc", "T *f(void) { T *t = malloc(1);\nlist = t; return t; }"},
           {"malloc", "T *f(void) { T *t = malloc(1);\nif (parse(t) < 0) return 0; return t; }"},
           {"malloc", "T *f(void) { T *t; for (;;) { t = malloc(1);\n} return t; }"},
           {"malloc", "T *f(void) { T *t; list = t = malloc(1); return t; }"},
           {"malloc", "T *f(void) { return adopt(malloc(1)); }"},
           {"malloc", "T *f(void) { T *t = malloc(1);\nif (parse(t) < 0) goto fail; return t;"
                      "fail: return 0; }"},
           {"malloc",
            "int f(T **out) { T *t = malloc(1);\nif (bad()) return 1; *out = t; return 0; }"},
           {"malloc", "void f(T **out) { T *t = malloc(1);\nif (out) *out = t; }"},
           {"asprintf", "int f(char **s) { return asprintf(s, \"x\"); }"},
           {"malloc", "} return malloc( {"},
           {"malloc", ""}})
    EXPECT_FALSE(isWrapper(each)) << each.source;
}

TEST(Wrappers, MayGetTheirBlockThroughAnArgument) {
  for (const char *source :
       {"void *f(int n) { void *p; if (posix_memalign(&p, 64, n) != 0) return 0; return p; }",
        "void *f(int n) { void *p; int e = posix_memalign(&p, 64, n);\nif (e) { return 0; } return "
        "p; }"})
    EXPECT_TRUE(isWrapper({"posix_memalign", source}, Handover::Parameter)) << source;
  EXPECT_FALSE(isWrapper(
      {"posix_memalign",
       "void *f(int n) { void *p; posix_memalign(&p, 64, n);\nif (bad()) return 0; return p; }"},
      Handover::Parameter));
}

TEST(Wrappers, OfAReleaseTakeAnyBlock) {
  EXPECT_TRUE(passesBlock(SourceFile("void f(void *p) { if (p) hooks.release(p); }", {}), 1));
  EXPECT_FALSE(passesBlock(SourceFile("void f(List *l) { free(l); }", {}), 1));
  EXPECT_FALSE(passesBlock(SourceFile("void f(void *p) { free(cache); }", {}), 1));
}

} // namespace
} // namespace heapwarden::report
