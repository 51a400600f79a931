#pragma once

namespace heapwarden {

/// Zeroes the dead frames of the calls that have just returned. A new block's address lies there
/// many times over, and would hide its leak from a scan that finds a later frame in that place.
/// The calling function must make calls, so that it keeps nothing below its stack pointer.
[[gnu::always_inline]] inline void scrubDeadFrames() {
  asm volatile("leaq -1024(%%rsp), %%rdi; movl $128, %%ecx; xorl %%eax, %%eax; rep stosq"
               :
               :
               : "rdi", "rcx", "rax", "memory");
}

} // namespace heapwarden
