// The table's symbols in a static link, where the linker's --wrap leads to them. They are weak, so
// a program's own --wrap comes first. So are their references, since the glibc in a compiler's
// sysroot may be older than the one that the runtime was built with.
//
// Linkers keep glibc's code together. What lies from __libc_start_main to ptsname_r, which
// table.def sees to be the last of the table, is glibc's. Its own calls go unchecked, as in a
// shared link. A definition elsewhere is the program's.
#include "runtime/calls/callee.h"
#include "runtime/heap/shadow.h"

#define WRAP_IF_0(name)
// clang-format off
#define WRAP_IF_1(name)                                                                            \
  asm(".weak __real_" #name "\n.pushsection .data.rel.ro, \"aw\"\n.p2align 3\n"                    \
      ".globl heapwardenOrigin_" #name "\n.hidden heapwardenOrigin_" #name "\n"                    \
      "heapwardenOrigin_" #name ": .quad __real_" #name "\n.popsection\n"                          \
      ".pushsection .text\n.weak __wrap_" #name "\n.type __wrap_" #name ", @function\n"            \
      "__wrap_" #name ":\n.cfi_startproc\n"                                                        \
      HEAPWARDEN_JUMP_IF_CALLED_FROM("__real___libc_start_main", "heapwardenGlibcBytes",           \
                                     "__real_" #name)                                              \
      HEAPWARDEN_JUMP_THROUGH("heapwardenCallee_" #name) ".cfi_endproc\n"                  \
      ".size __wrap_" #name ", . - __wrap_" #name "\n.popsection");
// clang-format on
#define EXPORT(name, version, isStatic) WRAP_IF_##isStatic(name)
#define EXPORT_AGAIN(name, version)
#include "exports.def"

extern "C" [[gnu::visibility("hidden")]] void __real___libc_start_main();
extern "C" [[gnu::visibility("hidden")]] void __real_ptsname_r();

/// Until the program has been relocated, every call counts as glibc's.
[[gnu::used]] constinit size_t heapwardenGlibcBytes = ~size_t{0};

/// A program's own ifunc resolvers may be instrumented, and glibc runs them first of all.
extern "C" [[gnu::used]] auto *heapwardenBeforeGlibc() {
  heapwarden::reserveShadow();
  return __real___libc_start_main;
}
asm(HEAPWARDEN_DETOUR("heapwardenStart", "heapwardenBeforeGlibc"));
asm(".weak __wrap___libc_start_main\n.set __wrap___libc_start_main, heapwardenStart");

namespace heapwarden::calls {
namespace {

Range glibcCode() {
  return {reinterpret_cast<Address>(__real___libc_start_main),
          reinterpret_cast<Address>(__real_ptsname_r) + 1};
}

void startTellingCallers() { heapwardenGlibcBytes = glibcCode().size(); }
[[gnu::used, gnu::section(".init_array.0")]] constinit auto *const startEntry = startTellingCallers;

} // namespace

Definition findDefinition(const Row &row) {
  const Address real = behindLinkageTable(*reinterpret_cast<const Address *>(row.origin));
  return {real, glibcCode().contains(real), true};
}

} // namespace heapwarden::calls
