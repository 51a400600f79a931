#include "test/unit/assembly/one_line.h"
#include "tool/assembly/transfers.h"

#include <gtest/gtest.h>

namespace {

const std::string start = "f.actor:; .loc 1 5 6; .cfi_startproc; ";
const std::string transfer = ".loc 1 5 6 discriminator 2; movq %rbp, %rdi; call *0(%rbp); ";
const std::string jump = "movq %r11, %rdi; jmp *(%rdi); ";

std::string mended(const std::string &text) {
  return toOneLine(heapwarden::assembly::withTransfersAsJumps(fromOneLine(text)));
}

/// What stands for the call, if this follows it.
std::string copyOf(const std::string &rest) {
  const std::string text = mended(start + transfer + rest);
  llvm::StringRef copy =
      llvm::StringRef(text).split("movq %rdi, %r11; .cfi_remember_state; ").second;
  return copy.consume_back(".cfi_restore_state; " + rest) ? copy.str() : "no copy";
}

bool staysAsItIs(const std::string &text) { return mended(text) == text; }

TEST(Transfers, CopiesTheEpilogueWithWhatItSaysOfTheFrame) {
  EXPECT_EQ(copyOf(".LEHE1:; .cfi_restore 14; jmp .L1; .L1:; .cfi_def_cfa_offset 99; .loc 1 9 1; "
                   "popq %rbp; .cfi_remember_state; .cfi_def_cfa_offset 8; ret"),
            ".cfi_restore 14; .L1_5:; popq %rbp; .cfi_def_cfa_offset 8; " + jump);
}

TEST(Transfers, CopiesWhateverFillsAVector) {
  const std::string fill = "pshufd $0, %xmm0, %xmm0; vpbroadcastd %eax, %ymm1; ";
  EXPECT_EQ(copyOf(fill + "ret"), fill + jump);
}

TEST(Transfers, CopiesLoopsAndBothWaysOfABranch) {
  const std::string asAtCall = ".cfi_restore_state; .cfi_remember_state; ";
  EXPECT_EQ(copyOf(".L1:; addl $1, %eax; jb .L1; ret"), ".L1_5:; addl $1, %eax; jb .L1_5; " + jump);
  EXPECT_EQ(copyOf(".cfi_restore 3; jne .L1; .cfi_restore 6; ret; "
                   ".L1:; .cfi_restore_state; call __stack_chk_fail@PLT"),
            ".cfi_restore 3; jne .L1_5; .cfi_restore 6; " + jump + asAtCall +
                ".cfi_restore 3; .L1_5:; call __stack_chk_fail@PLT; ");
  EXPECT_EQ(copyOf("jne .L1; .L2:; ret; .L1:; jmp .L2"),
            "jne .L1_5; .L2_5:; " + jump + asAtCall + ".L1_5:; jmp .L2_5; ");
}

TEST(Transfers, LeavesACallThatMoreThanTheEpilogueFollows) {
  for (const char *rest : {"call g; ret", "jne .L1; ret; .L1:; call g; ret", "jmp g", "jmp *%rax",
                           "xorl %r11d, %r11d; ret", "syscall; ret", "#APP; nop; #NO_APP; ret",
                           ".L1:; jmp .L1", ".cfi_restore_state; ret", ".cfi_endproc; ret"})
    EXPECT_TRUE(staysAsItIs(start + transfer + rest)) << rest;
}

TEST(Transfers, KnowsThemByTheCoroutinesOwnPlace) {
  const std::string call = "call *(%rdi); ret";
  for (const std::string &before : {start, start + ".loc 2 1 1; f.actor.cold:; .loc 1 5 6; ",
                                    std::string("f.actor.part.0:; .loc 1 5 6; .cfi_startproc; ")})
    EXPECT_FALSE(staysAsItIs(before + call)) << before;
  for (const std::string &before :
       {start + ".loc 1 5 60; ", start + ".loc 2 5 6; ", start + "#APP; ",
        start + "g:; .loc 1 5 6; .cfi_startproc; ",
        start + "g.actor:; .loc 1 7 6; .cfi_startproc; .loc 1 5 6; ",
        start + "g.actor:; .loc 1 7 6; ", std::string("f.actor:; .loc 1 5 0; .cfi_startproc; ")})
    EXPECT_TRUE(staysAsItIs(before + call)) << before;
}

TEST(Transfers, KnowsThemByWhatTheyCall) {
  for (const char *call : {"movq (%rbx), %rax; movq %rbx, %rdi; call *%rax",
                           "movq %rax, %rdi; .LEHB1:; movq (%rax), %rax; call *%rax"})
    EXPECT_FALSE(staysAsItIs(start + call + "; ret")) << call;
  for (const char *call :
       {"call g", "call *8(%rdi)", "movq (%rdi), %rax; call *(%rax)",
        "movq %rbx, %rdi; .L1:; call *(%rbx)", "movq %rbx, %rdi; addq $8, %rbx; call *(%rbx)",
        "movq %rbx, %rdi; movq %rcx, %rbx; call *(%rbx)",
        "movq (%rdi), %rax; movq %rcx, (%rdi); call *%rax"})
    EXPECT_TRUE(staysAsItIs(start + call + "; ret")) << call;
}

} // namespace
