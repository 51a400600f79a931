#include "tool/assembly/shorten.h"

#include "llvm/ADT/StringExtras.h"

#include <gtest/gtest.h>

namespace {

using llvm::StringRef;

/// Statements are written here on one line, between semicolons.
std::string shortened(StringRef statements) {
  std::string text;
  for (const StringRef statement : llvm::split(statements, "; ")) {
    const auto [mnemonic, operands] = statement.split(' ');
    text += operands.empty() ? statement.str() : "\t" + mnemonic.str() + "\t" + operands.str();
    text += "\n";
  }
  std::string result;
  llvm::raw_string_ostream stream(result);
  heapwarden::assembly::shortenChecks(text, stream);
  std::ranges::replace(result, '\t', ' ');
  std::vector<StringRef> lines;
  for (const StringRef line : llvm::split(result, '\n'))
    if (!line.empty())
      lines.push_back(line.ltrim());
  return llvm::join(lines, "; ");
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

TEST(Shorten, LeavesAloneWhatIsNotSuchACheck) {
  const std::string flagsMayBeLive = check("", "cmpl $1, %ebx; ");
  const std::string usersOwn = "#APP; " + check() + "; #NO_APP";
  const std::string callsWhenZero = "movq %rbx, %rdx; testb %al, %al; sete %cl; testb %cl, %cl; "
                                    "je .L1; call __asan_report_load1_noabort; .L1:";
  for (const std::string &text : {flagsMayBeLive, usersOwn, callsWhenZero, std::string()})
    EXPECT_EQ(shortened(text), text);
}

} // namespace
