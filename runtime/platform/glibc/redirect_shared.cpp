#include "runtime/platform/glibc/redirect.h"

#include "runtime/platform/linux/memory_map.h"
#include "runtime/platform/linux/pages.h"

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <link.h>

namespace heapwarden {
namespace {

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

} // namespace

void redirectGlibcSymbol(const char *name) {
  dl_find_object glibc;
  if (_dl_find_object(const_cast<char *>(gnu_get_libc_version()), &glibc) != 0)
    return;
  const Address value = addressOf(dlsym(RTLD_DEFAULT, name)) - glibc.dlfo_link_map->l_addr;
  if (ElfW(Sym) *symbol = findSymbol(*glibc.dlfo_link_map, name))
    overwrite(symbol->st_value, value);
}

} // namespace heapwarden
