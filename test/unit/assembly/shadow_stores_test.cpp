#include "test/unit/assembly/one_line.h"
#include "tool/assembly/shadow_stores.h"

#include <gtest/gtest.h>

namespace {

using llvm::StringRef;

/// Stores of the values from `first` on, each at four times its value.
std::string stores(int first, int count, const std::string &base = "%rax") {
  std::string text;
  for (int value = first; value < first + count; ++value)
    text += "movl $" + std::to_string(value) + ", " + std::to_string(0x7fff8000 + 4 * value) + "(" +
            base + "); ";
  return text;
}

const std::string report = "call __asan_report_load8_noabort";

struct Widened {
  explicit Widened(const std::string &statements) {
    const std::string text = fromOneLine(statements);
    heapwarden::assembly::Listing listing(text);
    constants = heapwarden::assembly::widenShadowStores(listing);
    llvm::raw_string_ostream stream(code);
    listing.write(stream);
    code = toOneLine(code);
  }

  std::string code;
  std::string constants;
};

std::string wide(int constant, int firstValue, const std::string &prefix = "") {
  return prefix + "movups .Lheapwarden_shadow" + std::to_string(constant) + "(%rip), %xmm15; " +
         prefix + "movups %xmm15, " + std::to_string(0x7fff8000 + 4 * firstValue) + "(%rax); ";
}

void expectUnchanged(const std::string &text) { EXPECT_EQ(Widened(text).code, text); }

TEST(ShadowStores, LeavesOneThatIsLeftOver) {
  const Widened widened(stores(0, 5) + report);
  EXPECT_EQ(widened.code, wide(0, 0) + stores(4, 1) + report);
  EXPECT_TRUE(StringRef(widened.constants).ends_with("shadow0:\n\t.long\t0, 1, 2, 3\n"));
}

TEST(ShadowStores, OverlapsTheLastGroup) {
  const Widened widened(stores(0, 6) + report);
  EXPECT_EQ(widened.code, wide(0, 0) + wide(1, 2) + report);
  EXPECT_TRUE(StringRef(widened.constants).ends_with("shadow1:\n\t.long\t2, 3, 4, 5\n"));
}

TEST(ShadowStores, KeepsTheFunctionsEncoding) {
  EXPECT_EQ(Widened(stores(0, 4) + "vzeroupper; " + report).code,
            wide(0, 0, "v") + "vzeroupper; " + report);
}

TEST(ShadowStores, JoinsOnlyNeighboursThatAlwaysRunTogether) {
  expectUnchanged(stores(0, 2) + stores(3, 3) + report);
  expectUnchanged(stores(0, 2) + stores(2, 2, "%rbx") + report);
  expectUnchanged(stores(0, 2) + ".L1:; " + stores(2, 2) + report);
  expectUnchanged(stores(0, 2) + "addq $8, %rax; " + stores(2, 2) + report);
  expectUnchanged(stores(-4, 4) + report);
}

TEST(ShadowStores, NeedsARegisterThatNobodyKeeps) {
  expectUnchanged(stores(0, 4) + report + "; movaps %xmm15, %xmm0");
  expectUnchanged("vmovaps %ymm0, %ymm15; " + stores(0, 4) + report);
  expectUnchanged("pxor %xmm15, %xmm15; #APP; .size x, 1; #NO_APP; " + stores(0, 4) + report);
  expectUnchanged(stores(0, 4) + "ret; .size f, .-f; " + report);
  expectUnchanged(report + "; .size f, .-f; " + stores(0, 4) + "ret");
  EXPECT_EQ(Widened("pxor %xmm15, %xmm15; .size f, .-f; " + stores(0, 4) + report).code,
            "pxor %xmm15, %xmm15; .size f, .-f; " + wide(0, 0) + report);
}

} // namespace
