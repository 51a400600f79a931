#include "commands.h"
#include "tool/driver/compile/warnings.h"
#include "tool/driver/plan/instrumentation.h"
#include "tool/driver/plan/runtime_link.h"
#include "tool/driver/process/default_standard.h"

#include <gtest/gtest.h>

namespace heapwarden::driver {
namespace {

TEST(Sanitizers, AreTakenOverAndOthersStay) {
  const struct {
    const char *given;
    const char *left;
    bool address;
    bool refusesAddress;
  } cases[] = {
      {"-fsanitize=address", "", true, false},
      {"-fsanitize=leak,undefined,address,fuzzer", " -fsanitize=undefined,fuzzer", true, false},
      {"-fsanitize=leak -lasan /lib/liblsan.so.0 -lubsan", " -lubsan", false, false},
      {"-fsanitize=address -fno-sanitize=all", " -fno-sanitize=all", false, true},
      {"-fno-sanitize=address -fsanitize=address", " -fno-sanitize=address", true, false},
      {"-fsanitize=address -fno-sanitize=null", " -fno-sanitize=null", true, false}};
  for (const auto &row : cases) {
    CompilerCommand command = commandOf(std::string("-c a.c ") + row.given);
    const SanitizerRequest request = takeOverSanitizers({.family = Family::Gcc}, command);
    EXPECT_EQ(lineOf(command), std::string("-c a.c") + row.left);
    EXPECT_EQ(request.address, row.address) << row.given;
    EXPECT_EQ(request.refusesAddress, row.refusesAddress) << row.given;
  }
}

TEST(LinkerCommand, IsStaticByItsModeAtTheCLibrary) {
  for (const char *line :
       {"ld -static a.o -lc", R"("ld" "--static" "-lc")", "ld -dn -lc -dy",
        "ld -Bstatic --push-state -Bdynamic --pop-state -lc", "ld a.o /usr/lib/libc.a -lc"})
    EXPECT_TRUE(takesCLibraryStatically(line)) << line;
  for (const char *line : {"", "ld a.o -lc -static", "ld -Bstatic -lz -Bdynamic -lc",
                           "ld --push-state -static -lz --pop-state -lc"})
    EXPECT_FALSE(takesCLibraryStatically(line)) << line;
}

TEST(DefaultStandard, FollowsTheMacros) {
  EXPECT_EQ(standardOption("", false), "-std=gnu89");
  EXPECT_EQ(standardOption("#define __STDC_VERSION__ 201710L\n", false), "-std=gnu17");
  EXPECT_EQ(standardOption("#define __STDC_VERSION__ 202000L\n", false), "-std=gnu23");
  EXPECT_EQ(standardOption("#define __cplusplus 202002L\n", true), "-std=gnu++20");
  EXPECT_EQ(standardOption("#define __STRICT_ANSI__ 1\n#define __cplusplus 202400L\n", true),
            "-std=c++26");
}

TEST(Warnings, NeedAWholeCompileUnlessKnownToComeEarly) {
  const std::string early = "a.c:1:2: warning: unused variable 'x' [-Wunused-variable]\n  int x;\n";
  EXPECT_TRUE(areFrontEndWarnings(Family::Gcc, early));
  EXPECT_TRUE(areFrontEndWarnings(Family::Clang, early));
  for (const char *late : {"a.c:1:2: warning: 'x' may be used [-Wmaybe-uninitialized]\n",
                           "a.c:1:2: warning: 'x' defined but not used [-Wunused-variable]\n",
                           "ld: warning: executable stack\n", "a.s:3: Warning: truncated\n"})
    EXPECT_FALSE(areFrontEndWarnings(Family::Gcc, early + late)) << late;
  EXPECT_FALSE(areFrontEndWarnings(Family::Clang, "warning: large [-Wframe-larger-than]\n"));
  EXPECT_FALSE(areFrontEndWarnings(Family::Clang, "note: something else\n"));
}

TEST(Sections, ArePaddedUnlessNamedLikeIdentifiers) {
  EXPECT_TRUE(hasPaddedSection(R"(int a __attribute__((__section__ ( ".table.a")));)"));
  EXPECT_FALSE(hasPaddedSection(R"(int a __attribute__((section("table")));)"));
  EXPECT_FALSE(hasPaddedSection(R"(void f() __attribute__((section(".text.cold")));)"));
}

} // namespace
} // namespace heapwarden::driver
