// The syscall instruction, and what a signal's context tells of a call that it has interrupted.
#pragma once

#include "runtime/base/address.h"

#include <array>
#include <ucontext.h>

namespace heapwarden {

using CallArguments = std::array<long, 6>;

inline long enterKernel(long number, const CallArguments &words) {
  register long fourth asm("r10") = words[3];
  register long fifth asm("r8") = words[4];
  register long sixth asm("r9") = words[5];
  asm volatile("syscall"
               : "+a"(number)
               : "D"(words[0]), "S"(words[1]), "d"(words[2]), "r"(fourth), "r"(fifth), "r"(sixth)
               : "rcx", "r11", "memory");
  return number;
}

/// Whether the thread was in a system call, or had just come out of one.
bool isAtSystemCall(const ucontext_t &context);
CallArguments callArgumentsOf(const ucontext_t &context);
long callResultOf(const ucontext_t &context);

/// The number of the call that has just returned, if the instruction before it shows that, or -1.
/// The kernel does not tell a handler.
long callNumberInCode(const ucontext_t &context);
/// From glibc 2.41 on, cancellable calls share one stub, and pass it their number as a seventh
/// argument. Returns that if the frame with this stack pointer has done so, or -1.
long callNumberPassedBy(Address sp);
/// The stub's frames take no more than this together.
constexpr size_t mostStubBytes = 192;
/// The frame of a function that only calls the stub: the number, padding and a return address.
constexpr size_t bareWrapperBytes = 32;

/// pause is the one call that waits and has no arguments.
bool isInPause(const ucontext_t &context);

/// Makes the thread repeat the call that has just returned.
void repeatCall(ucontext_t &context, long number);
/// If the thread is about to make that call, makes the call return `result` instead.
void skipCall(ucontext_t &context, long number, long result);

} // namespace heapwarden
