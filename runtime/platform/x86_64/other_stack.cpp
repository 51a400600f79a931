#include "runtime/platform/x86_64/other_stack.h"

asm(R"(
.pushsection .text
.globl heapwardenCallOnStack
.hidden heapwardenCallOnStack
.type heapwardenCallOnStack, @function
heapwardenCallOnStack:
  .cfi_startproc
  pushq %rbp
  .cfi_adjust_cfa_offset 8
  .cfi_offset %rbp, -16
  movq %rsp, %rbp
  .cfi_def_cfa_register %rbp
  movq %rdx, %rsp
  call *%rsi
  leave
  .cfi_def_cfa %rsp, 8
  ret
  .cfi_endproc
.size heapwardenCallOnStack, . - heapwardenCallOnStack
.popsection
)");
