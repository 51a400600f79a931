// Wrappers that only the shared runtime needs.
#include "runtime/entry/export.h"
#include "runtime/entry/process.h"
#include "runtime/os/memory_map.h"
#include "runtime/os/pages.h"

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

using namespace heapwarden;

namespace {

constexpr const char *allocatorSymbols[] = {"malloc",
                                            "free",
                                            "calloc",
                                            "realloc",
                                            "reallocarray",
                                            "memalign",
                                            "aligned_alloc",
                                            "posix_memalign",
                                            "valloc",
                                            "pvalloc",
                                            "malloc_usable_size",
                                            "_Znwm",
                                            "_Znam",
                                            "_ZdlPv",
                                            "_ZdaPv",
                                            "_ZdlPvm",
                                            "_ZdaPvm",
                                            "_ZnwmRKSt9nothrow_t",
                                            "_ZnamRKSt9nothrow_t",
                                            "_ZnwmSt11align_val_t",
                                            "_ZnamSt11align_val_t",
                                            "_ZdlPvSt11align_val_t",
                                            "_ZdaPvSt11align_val_t",
                                            "_ZdlPvmSt11align_val_t",
                                            "_ZdaPvmSt11align_val_t",
                                            "sigaction",
                                            "signal",
                                            "_exit"};

/// The libraries' symbols may share their code under several names, so the entry is sought by name.
ElfW(Sym) * findSymbol(const link_map &library, std::string_view name) {
  Address symbols = 0;
  Address strings = 0;
  for (const ElfW(Dyn) *entry = library.l_ld; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_SYMTAB)
      symbols = entry->d_un.d_ptr;
    if (entry->d_tag == DT_STRTAB)
      strings = entry->d_un.d_ptr;
  }
  // Linkers put the strings right after the symbols.
  for (auto *symbol = pointerTo<ElfW(Sym)>(symbols); addressOf(symbol + 1) <= strings; ++symbol)
    if (symbol->st_shndx != SHN_UNDEF && pointerTo<char>(strings + symbol->st_name) == name)
      return symbol;
  return nullptr;
}

void overwrite(ElfW(Addr) & field, Address value) {
  const Range page{roundDown(addressOf(&field), pageSize),
                   roundUp(addressOf(&field + 1), pageSize)};
  int protection = PROT_READ;
  forEachMapping([&](const Mapping &mapping) {
    if (mapping.pages.contains(page.begin))
      protection |= (mapping.writable ? PROT_WRITE : 0) | (mapping.executable ? PROT_EXEC : 0);
  });
  if (protectPages(page, protection | PROT_WRITE)) {
    field = value;
    protectPages(page, protection);
  }
}

/// A library opened with RTLD_DEEPBIND finds glibc's malloc before the runtime's, and would mix the
/// two heaps. So the symbols of the C and C++ libraries are pointed at the process's functions.
void redirectAllocatorSymbols() {
  for (const link_map *library = _r_debug.r_map; library; library = library->l_next) {
    const std::string_view path = library->l_name;
    if (!path.ends_with("/libc.so.6") && !path.ends_with("/libstdc++.so.6") &&
        !path.ends_with("/libc++abi.so.1"))
      continue;
    for (const char *name : allocatorSymbols) {
      const Address value = addressOf(dlsym(RTLD_DEFAULT, name)) - library->l_addr;
      if (ElfW(Sym) *symbol = findSymbol(*library, name); symbol && symbol->st_value != value)
        overwrite(symbol->st_value, value);
    }
  }
}

} // namespace

/// Returns glibc's dlopen.
extern "C" [[gnu::used]] void *heapwardenBeforeDlopen(int mode) {
  if (mode & RTLD_DEEPBIND && isCheckedProcess())
    redirectAllocatorSymbols();
  constinit static void *next = nullptr;
  return next ? next : next = dlsym(RTLD_NEXT, "dlopen");
}

// dlopen searches the run path of whichever library it returns to, so this must end in a jump.
asm(R"(
.pushsection .text
.globl dlopen
.type dlopen, @function
dlopen:
  .cfi_startproc
  endbr64
  subq $24, %rsp
  .cfi_adjust_cfa_offset 24
  movq %rdi, (%rsp)
  movl %esi, 8(%rsp)
  movl %esi, %edi
  call heapwardenBeforeDlopen
  movq (%rsp), %rdi
  movl 8(%rsp), %esi
  addq $24, %rsp
  .cfi_adjust_cfa_offset -24
  jmp *%rax
  .cfi_endproc
.size dlopen, . - dlopen
.popsection
)");

HEAPWARDEN_EXPORT int daemon(int keepsFolder, int keepsStreams) noexcept {
  endsAfterFork = true;
  const int result =
      reinterpret_cast<decltype(&daemon)>(dlsym(RTLD_NEXT, "daemon"))(keepsFolder, keepsStreams);
  endsAfterFork = false;
  return result;
}
