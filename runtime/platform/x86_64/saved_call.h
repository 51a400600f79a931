// A call's arguments, as the System V calling convention lays them out.
#pragma once

#include "runtime/base/address.h"

#include <cstdarg>

namespace heapwarden {

/// An integer or a pointer, in its register. Above a narrower type's bits it holds anything.
using Word = uintptr_t;
constexpr size_t wordRegisters = 6;

/// What a va_list is. Unlike va_arg, it tells where an argument is kept.
struct ArgumentList {
  static constexpr unsigned wordsEnd = wordRegisters * sizeof(Word);
  static constexpr unsigned floatsEnd = wordsEnd + 8 * 16;

  Word &takeWord() {
    if (nextWord == wordsEnd)
      return *pointerTo<Word>((stack += sizeof(Word)) - sizeof(Word));
    return *pointerTo<Word>(registers + (nextWord += sizeof(Word)) - sizeof(Word));
  }
  void skipDouble() {
    if (nextFloat == floatsEnd)
      stack += sizeof(double);
    else
      nextFloat += 16;
  }
  void skipLongDouble() { stack = roundUp(stack, 16) + sizeof(long double); }

  unsigned nextWord;
  unsigned nextFloat;
  Address stack;
  Address registers;
};
static_assert(sizeof(ArgumentList) == sizeof(va_list));

/// The frame of a detour. Changes to it reach the function that the call goes on to.
struct SavedCall {
  /// The arguments that follow so many named ones.
  ArgumentList variadicAfter(unsigned named) {
    return {named * unsigned{sizeof(Word)}, ArgumentList::wordsEnd, addressOf(this + 1),
            addressOf(this)};
  }

  Word words[wordRegisters];
  char floats[8][16];
  Word floatCount;
  Word padding;
  Address callersBp;
  Address returnAddress;
};

/// Where an entry of a procedure linkage table leads, or else the address itself.
inline Address behindLinkageTable(Address code) {
  constexpr uint32_t endbr64 = 0xfa1e0ff3;
  constexpr uint8_t boundPrefix = 0xf2;
  constexpr uint16_t jumpThroughSlot = 0x25ff;
  Address at = code + (*pointerTo<uint32_t>(code) == endbr64 ? 4 : 0);
  at += *pointerTo<uint8_t>(at) == boundPrefix;
  if (*pointerTo<uint16_t>(at) != jumpThroughSlot)
    return code;
  return *pointerTo<Address>(at + 6 + *pointerTo<int32_t>(at + 2));
}

} // namespace heapwarden

/// Assembly for a function that saves a call as a SavedCall, passes that and r11 to `decide`, and
/// then lets the call go on, with no frame in between, to the address that `decide` returns.
#define HEAPWARDEN_DETOUR(name, decide)                                                            \
  ".pushsection .text\n.globl " name "\n.hidden " name "\n.type " name ", @function\n" name ":\n"  \
  ".cfi_startproc\n endbr64\n"                                                                     \
  "pushq %rbp\n .cfi_adjust_cfa_offset 8\n .cfi_offset %rbp, -16\n"                                \
  "subq $192, %rsp\n .cfi_adjust_cfa_offset 192\n"                                                 \
  "movq %rdi, (%rsp)\n movq %rsi, 8(%rsp)\n movq %rdx, 16(%rsp)\n movq %rcx, 24(%rsp)\n"           \
  "movq %r8, 32(%rsp)\n movq %r9, 40(%rsp)\n movq %rax, 176(%rsp)\n"                               \
  ".irp n, 0, 1, 2, 3, 4, 5, 6, 7\n movups %xmm\\n, 48+16*\\n(%rsp)\n .endr\n"                     \
  "movq %rsp, %rdi\n movq %r11, %rsi\n call " decide "\n movq %rax, %r11\n"                        \
  ".irp n, 0, 1, 2, 3, 4, 5, 6, 7\n movups 48+16*\\n(%rsp), %xmm\\n\n .endr\n"                     \
  "movq (%rsp), %rdi\n movq 8(%rsp), %rsi\n movq 16(%rsp), %rdx\n movq 24(%rsp), %rcx\n"           \
  "movq 32(%rsp), %r8\n movq 40(%rsp), %r9\n movq 176(%rsp), %rax\n"                               \
  "addq $200, %rsp\n .cfi_adjust_cfa_offset -200\n .cfi_restore %rbp\n"                            \
  "jmp *%r11\n .cfi_endproc\n.size " name ", . - " name "\n.popsection\n"

/// Assembly that jumps to the address kept at `slot`, and leaves `slot` where a detour finds it.
#define HEAPWARDEN_JUMP_THROUGH(slot) "leaq " slot "(%rip), %r11\n jmp *(%r11)\n"

/// Assembly for a function's start: jumps to `target` if the caller's code lies in the range that
/// begins at `first`, and whose size is kept at `bytes`.
#define HEAPWARDEN_JUMP_IF_CALLED_FROM(first, bytes, target)                                       \
  "leaq " first "(%rip), %r11\n negq %r11\n addq (%rsp), %r11\n"                                   \
  "cmpq " bytes "(%rip), %r11\n jb " target "@PLT\n"
