#include "test/unit/assembly/one_line.h"
#include "tool/assembly/shorten.h"

#include <gtest/gtest.h>

namespace {

using llvm::StringRef;

std::string shortened(StringRef statements) {
  std::string result;
  llvm::raw_string_ostream stream(result);
  heapwarden::assembly::shortenChecks(fromOneLine(statements), stream);
  return toOneLine(result);
}

/// A check of one byte, with more before its comparison, and more after its call.
std::string check(const std::string &between = "", const std::string &restores = "") {
  return "movq %rbx, %rdx; andl $7, %edx; movzbl 2147450880(%rax), %eax; " + between +
         "cmpb %dl, %al; jg .L1; testb %al, %al; jne .L2; .L1:; ret; .L2:; movq %rbx, %rdi; "
         "call __asan_report_load1_noabort; " +
         restores + "jmp .L1";
}

std::string usualWay(const std::string &text) {
  return StringRef(shortened(text)).split("; .L1:").first.str();
}

TEST(Shorten, TestsTheShadowFirstAndMovesTheRestAside) {
  EXPECT_EQ(shortened(check()),
            "movzbl 2147450880(%rax), %eax; testb %al, %al; jne .Lheapwarden1; .L1:; ret; .L2:; "
            "movq %rbx, %rdi; call __asan_report_load1_noabort; jmp .L1; .Lheapwarden1:; "
            "movq %rbx, %rdx; andl $7, %edx; cmpb %dl, %al; jg .L1; testb %al, %al; jne .L2; "
            "jmp .L1");
}

TEST(Shorten, LetsTheUsualWayFallThrough) {
  const auto aligned = [](const std::string &rest) {
    return "testb %al, %al; je .L1; " + rest +
           "jle .L2; .L1:; ret; .L2:; call __asan_report_load4_noabort; jmp .L1";
  };
  EXPECT_EQ(shortened(aligned("cmpb $3, %al; ")),
            "testb %al, %al; jne .Lheapwarden1; .L1:; ret; .L2:; call __asan_report_load4_noabort; "
            "jmp .L1; .Lheapwarden1:; cmpb $3, %al; jle .L2; jmp .L1");
  const std::string isEntered = aligned(".L3:; cmpb $3, %al; ");
  EXPECT_EQ(shortened(isEntered), isEntered);
}

TEST(Shorten, LeavesAValueThatTheAccessNeeds) {
  EXPECT_EQ(usualWay(check("", "movq (%rsp), %rdx; ")),
            "movq %rbx, %rdx; andl $7, %edx; movzbl 2147450880(%rax), %eax; testb %al, %al; "
            "jne .Lheapwarden1");
}

TEST(Shorten, LeavesAValueThatIsStored) {
  EXPECT_EQ(usualWay(check("movq %rdx, 8(%rsp); ")),
            "movq %rbx, %rdx; andl $7, %edx; movzbl 2147450880(%rax), %eax; movq %rdx, 8(%rsp); "
            "testb %al, %al; jne .Lheapwarden1");
}

TEST(Shorten, CopiesARegisterBeforeItChanges) {
  EXPECT_EQ(usualWay(check("addq $1, %rbx; ")),
            "movq %rbx, %rdx; movzbl 2147450880(%rax), %eax; addq $1, %rbx; testb %al, %al; "
            "jne .Lheapwarden1");
}

TEST(Shorten, MovesNothingPastWhatItDoesNotKnow) {
  for (const std::string unknown : {"cqto", "movb %dh, %bl", ".L9:", "adcl $0, %ebx", "sete %bl",
                                    ".byte 0x90", "#APP; movl $1, %ebx; #NO_APP"})
    EXPECT_EQ(usualWay(check(unknown + "; ")),
              "movq %rbx, %rdx; andl $7, %edx; movzbl 2147450880(%rax), %eax; " + unknown +
                  "; testb %al, %al; jne .Lheapwarden1");
}

TEST(Shorten, LeavesACheckWhoseFlagsAreNotAboutOneByte) {
  const auto isShortened = [](const std::string &flags) {
    const std::string text = "movq %rbx, %rdx; andl $7, %edx; addl $3, %edx; " + flags +
                             "; je .L1; call __asan_report_load1_noabort; .L1:";
    return shortened(text) != text;
  };
  EXPECT_TRUE(isShortened("testb %al, %al"));
  EXPECT_FALSE(isShortened("testl %eax, %eax"));
  EXPECT_FALSE(isShortened("testb %al, %al; cmpl $1, (%rbx)"));
}

TEST(Shorten, KeepsFlagsWithTheirSource) {
  // The first sets the flags of `jg`. The second may leave them as the comparison set them.
  for (const std::string last : {"addl $1, %ebx", "addl $1, %ebx; shrl %cl, %esi"}) {
    const std::string text = "movq %rbx, %rdx; andl $7, %edx; cmpb %dl, %al; " + last +
                             "; jg .L1; testb %al, %al; je .L1; call __asan_report_load1; .L1:";
    EXPECT_EQ(shortened(text), text);
  }
}

TEST(Shorten, MovesNoBranchPastWhatStays) {
  const std::string text = "movq %rbx, %rdx; andl $7, %edx; cmpb %dl, %al; jg .L1; movl $1, %ebx; "
                           "testb %al, %al; je .L1; call __asan_report_load1; .L1:";
  EXPECT_EQ(shortened(text), text);
}

TEST(Shorten, LeavesAloneWhatIsNotSuchACheck) {
  const std::string flagsMayBeLive = check("", "cmpl $1, %ebx; ");
  const std::string usersOwn = "#APP; " + check() + "; #NO_APP";
  const std::string callsWhenZero = "movq %rbx, %rdx; testb %al, %al; sete %cl; testb %cl, %cl; "
                                    "je .L1; call __asan_report_load1_noabort; .L1:";
  for (const std::string &text : {flagsMayBeLive, usersOwn, callsWhenZero, std::string()})
    EXPECT_EQ(shortened(text), text);
}

} // namespace
