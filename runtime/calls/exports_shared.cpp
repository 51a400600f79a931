// The table's symbols in the shared runtime. Each has glibc's own version, but not as the default.
// So the loader binds references to that very version here, while the linker sees none of them: a
// program is linked against glibc's symbols, with its warnings, and without what it lacks.
#include "runtime/calls/callee.h"
#include "runtime/heap/shadow.h"
#include "runtime/platform/glibc/symbol_table.h"
#include "runtime/platform/text.h"

#include <cstdlib>
#include <span>

#define EXPORT(name, version, isStatic)                                                            \
  asm(".pushsection .rodata\n.globl heapwardenOrigin_" #name "\n.hidden heapwardenOrigin_" #name   \
      "\nheapwardenOrigin_" #name ": .asciz \"" version "\"\n.popsection");                        \
  EXPORT_AGAIN(name, version)
// clang-format off
#define EXPORT_AGAIN(name, version)                                                                \
  asm(".pushsection .text\n.p2align 4\n.globl " STUB(name, version) "\n"                           \
      ".type " STUB(name, version) ", @function\n" STUB(name, version) ":\n.cfi_startproc\n"       \
      HEAPWARDEN_JUMP_THROUGH("heapwardenCallee_" #name) ".cfi_endproc\n"                          \
      ".size " STUB(name, version) ", . - " STUB(name, version) "\n"                               \
      ".symver " STUB(name, version) ", " #name "@" version ", remove\n.popsection");
// clang-format on
#define STUB(name, version) "heapwardenStub_" #name "_" version
#include "exports.def"

namespace heapwarden::calls {
namespace {

/// The first definition after the runtime, up to glibc. These libraries came with the program, so
/// their list does not change.
Address firstUpToGlibc(const Row &row, const SymbolTable &glibc) {
  bool isAfterRuntime = false;
  for (const link_map *library = firstLibrary(); library && library->l_ld != glibc.dynamic;
       library = library->l_next) {
    if (isAfterRuntime)
      if (void *found = SymbolTable(library->l_addr, library->l_ld).find(row.symbol, row.origin))
        return addressOf(found);
    isAfterRuntime |= library->l_ld == _DYNAMIC;
  }
  return addressOf(glibc.find(row.symbol, row.origin));
}

Address firstInAnyLibrary(const Row &row) {
  struct Search {
    const Row &row;
    void *found;
  } search{row, nullptr};
  const auto visit = [](dl_phdr_info *library, size_t, void *data) -> int {
    auto &[row, found] = *static_cast<Search *>(data);
    for (const ElfW(Phdr) &segment : std::span(library->dlpi_phdr, library->dlpi_phnum))
      if (const auto *dynamic = pointerTo<ElfW(Dyn)>(library->dlpi_addr + segment.p_vaddr);
          segment.p_type == PT_DYNAMIC && dynamic != _DYNAMIC)
        found = SymbolTable(library->dlpi_addr, dynamic).find(row.symbol, row.origin);
    return found != nullptr;
  };
  dl_iterate_phdr(visit, &search);
  return addressOf(search.found);
}

} // namespace

Definition findDefinition(const Row &row) {
  const SymbolTable glibc = glibcSymbols();
  const Address glibcs = addressOf(glibc.find(row.symbol, row.origin));
  if (const Address first = firstUpToGlibc(row, glibc))
    return {first, first == glibcs || !glibcs, true};
  if (const Address found = firstInAnyLibrary(row))
    return {found, true, false};
  warn("no library defines %s@%s", row.symbol, row.origin);
  abort();
}

} // namespace heapwarden::calls

// A program's own ifunc resolvers may be instrumented, and run before every constructor. The
// runtime's run earlier still, since a library is relocated before those that need it.
extern "C" void (*heapwardenWhileRelocating())() {
  heapwarden::reserveShadow();
  return [] {};
}
extern "C" [[gnu::ifunc("heapwardenWhileRelocating"), gnu::visibility("hidden")]] void
heapwardenRelocated();
[[gnu::used]] static void keepRelocation() { heapwardenRelocated(); }
