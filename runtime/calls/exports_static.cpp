// The table's symbols in a static link, where the linker's --wrap leads to them. They are weak, so
// a program's own --wrap comes first.
//
// The linker puts glibc's code last, and __libc_start_main at its start. That tells glibc's calls
// of its own functions, which go unchecked as in a shared link, and a program's own definitions.
#include "runtime/calls/callee.h"
#include "runtime/heap/shadow.h"

#define WRAP_IF_0(name)
#define WRAP_IF_1(name)                                                                            \
  asm(".pushsection .data.rel.ro, \"aw\"\n.p2align 3\n"                                            \
      ".globl heapwardenOrigin_" #name "\n.hidden heapwardenOrigin_" #name "\n"                    \
      "heapwardenOrigin_" #name ": .quad __real_" #name "\n.popsection\n"                          \
      ".pushsection .text\n.weak __wrap_" #name "\n.type __wrap_" #name ", @function\n"            \
      "__wrap_" #name ":\n.cfi_startproc\n"                                                        \
      "leaq __real___libc_start_main(%rip), %r11\n cmpq %r11, (%rsp)\n jae __real_" #name "@PLT\n" \
      "leaq heapwardenCallee_" #name "(%rip), %r11\n jmp *(%r11)\n.cfi_endproc\n"                  \
      ".size __wrap_" #name ", . - __wrap_" #name "\n.popsection");
#define EXPORT(name, version, isStatic) WRAP_IF_##isStatic(name)
#define EXPORT_AGAIN(name, version)
#include "exports.def"

extern "C" [[gnu::visibility("hidden")]] void __real___libc_start_main();

/// A program's own ifunc resolvers may be instrumented, and glibc runs them first of all.
extern "C" [[gnu::used]] auto *heapwardenBeforeGlibc() {
  heapwarden::reserveShadow();
  return __real___libc_start_main;
}
asm(HEAPWARDEN_DETOUR("heapwardenStart", "heapwardenBeforeGlibc"));
asm(".weak __wrap___libc_start_main\n.set __wrap___libc_start_main, heapwardenStart");

namespace heapwarden::calls {

Definition findDefinition(const Row &row) {
  const Address real = behindLinkageTable(*reinterpret_cast<const Address *>(row.origin));
  return {real, real > reinterpret_cast<Address>(__real___libc_start_main), true};
}

} // namespace heapwarden::calls
