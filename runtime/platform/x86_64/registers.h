// The general registers, by DWARF's numbers.
#pragma once

#include "runtime/base/address.h"

#include <algorithm>
#include <ucontext.h>

namespace heapwarden {

/// The program counter has the number of the column that holds return addresses.
enum Register : uint8_t { FramePointer = 6, StackPointer = 7, ProgramCounter = 16, RegisterCount };

using Registers = Address[RegisterCount];
/// A bit for each register.
using RegisterSet = uint64_t;

/// rbx, rbp, rsp and r12 to r15, and the program counter by way of the return address.
constexpr RegisterSet preservedByCalls =
    1 << 3 | 1 << FramePointer | 1 << StackPointer | 0xf << 12 | 1 << ProgramCounter;

/// Stores those that calls preserve, as they are in the calling function.
[[gnu::always_inline]] inline void captureRegisters(Registers &registers) {
  asm volatile("movq %%rbx, 8*3(%0)\n movq %%rbp, 8*6(%0)\n movq %%rsp, 8*7(%0)\n"
               "movq %%r12, 8*12(%0)\n movq %%r13, 8*13(%0)\n movq %%r14, 8*14(%0)\n"
               "movq %%r15, 8*15(%0)\n leaq 0(%%rip), %%rax\n movq %%rax, 8*16(%0)"
               :
               : "D"(registers)
               : "rax", "memory");
}

inline void copyRegisters(const ucontext_t &context, Registers &registers) {
  static constexpr int inDwarfOrder[RegisterCount] = {
      REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
      REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
  for (int number = 0; number < RegisterCount; ++number)
    registers[number] = context.uc_mcontext.gregs[inDwarfOrder[number]];
}

/// For a thread in a system call: zeroes the scratch registers, but takes the first three
/// arguments from `atCall` if the call has any.
inline void forgetScratchRegisters(Registers &registers, const Registers *atCall) {
  constexpr int rdx = 1, rsi = 4, rdi = 5, r8 = 8, r12 = 12;
  std::fill(registers + r8, registers + r12, 0);
  for (const int argument : {rdi, rsi, rdx})
    registers[argument] = atCall ? (*atCall)[argument] : 0;
}

} // namespace heapwarden
