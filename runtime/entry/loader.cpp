// Wrappers that only the shared runtime needs.
#include "runtime/check/release/private_operators.h"
#include "runtime/entry/process.h"
#include "runtime/platform/linux/memory_map.h"
#include "runtime/platform/linux/pages.h"

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <link.h>
#include <utility>

using namespace heapwarden;

namespace {

constexpr const char *redirected[] = {
    "malloc",        "free",           "calloc", "realloc", "reallocarray",       "memalign",
    "aligned_alloc", "posix_memalign", "valloc", "pvalloc", "malloc_usable_size", "sigaction",
    "signal",        "_exit"};

/// Several names may share one function, so the entry is sought by name.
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
/// two heaps. So glibc's own symbols are pointed at the process's functions.
void redirectAllocatorSymbols() {
  dl_find_object glibc;
  if (_dl_find_object(const_cast<char *>(gnu_get_libc_version()), &glibc) != 0)
    return;
  for (const char *name : redirected) {
    const Address value = addressOf(dlsym(RTLD_DEFAULT, name)) - glibc.dlfo_link_map->l_addr;
    if (ElfW(Sym) *symbol = findSymbol(*glibc.dlfo_link_map, name))
      overwrite(symbol->st_value, value);
  }
}

} // namespace

/// Returns glibc's dlopen.
extern "C" [[gnu::used]] void *heapwardenBeforeDlopen(int mode) {
  if (mode & RTLD_DEEPBIND && isCheckedProcess() && !std::exchange(hasDeepBoundLibrary, true))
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
