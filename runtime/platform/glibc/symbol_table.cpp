#include "runtime/platform/glibc/symbol_table.h"

#include "runtime/platform/processor.h"

#include <gnu/libc-version.h>

namespace heapwarden {
namespace {

/// strcmp is among the functions that are looked up here.
bool isSame(const char *left, const char *right) {
  for (; *left == *right; ++left, ++right)
    if (!*left)
      return true;
  return false;
}

uint32_t gnuHash(const char *name) {
  uint32_t hash = 5381;
  for (; *name; ++name)
    hash = hash * 33 + static_cast<unsigned char>(*name);
  return hash;
}

} // namespace

SymbolTable::SymbolTable(Address bias, const ElfW(Dyn) * dynamic) : dynamic(dynamic), bias(bias) {
  for (const ElfW(Dyn) *entry = dynamic; entry->d_tag != DT_NULL; ++entry) {
    // The loader adds the bias to some entries, and only where the section is writable.
    const Address value = entry->d_un.d_ptr + (entry->d_un.d_ptr < bias ? bias : 0);
    if (entry->d_tag == DT_SYMTAB)
      symbols = pointerTo<ElfW(Sym)>(value);
    else if (entry->d_tag == DT_STRTAB)
      strings = pointerTo<char>(value);
    else if (entry->d_tag == DT_GNU_HASH)
      hashTable = pointerTo<uint32_t>(value);
    else if (entry->d_tag == DT_VERSYM)
      versions = pointerTo<ElfW(Versym)>(value);
    else if (entry->d_tag == DT_VERDEF)
      versionDefinitions = value;
  }
}

bool SymbolTable::hasVersion(uint32_t index, const char *version) const {
  constexpr ElfW(Versym) hidden = 0x8000;
  if (!versions || versions[index] <= VER_NDX_GLOBAL)
    return true;
  if (!version)
    return !(versions[index] & hidden);
  for (Address at = versionDefinitions; at;) {
    const auto &definition = *pointerTo<ElfW(Verdef)>(at);
    if (definition.vd_ndx == (versions[index] & ~hidden))
      return isSame(strings + pointerTo<ElfW(Verdaux)>(at + definition.vd_aux)->vda_name, version);
    at = definition.vd_next ? at + definition.vd_next : 0;
  }
  return false;
}

void *SymbolTable::find(const char *name, const char *version) const {
  if (!hashTable)
    return nullptr;
  const uint32_t bucketCount = hashTable[0];
  const uint32_t firstHashed = hashTable[1];
  const uint32_t *buckets = hashTable + 4 + size_t{hashTable[2]} * 2;
  const uint32_t *hashes = buckets + bucketCount - firstHashed;
  const uint32_t hash = gnuHash(name);
  // The lowest bit of a stored hash marks the end of its bucket.
  for (uint32_t index = buckets[hash % bucketCount]; index;
       index = hashes[index] & 1 ? 0 : index + 1) {
    const ElfW(Sym) &symbol = symbols[index];
    if ((hashes[index] ^ hash) > 1 || symbol.st_shndx == SHN_UNDEF ||
        !isSame(strings + symbol.st_name, name) || !hasVersion(index, version))
      continue;
    const Address address = bias + symbol.st_value;
    return ELF64_ST_TYPE(symbol.st_info) == STT_GNU_IFUNC ? pointerTo<void *()>(address)()
                                                          : pointerTo(address);
  }
  return nullptr;
}

SymbolTable glibcSymbols() {
  constinit static Address start = 0;
  if (!start) {
    // This call goes through the global offset table, which is filled before any resolver runs.
    auto *volatile versionText = gnu_get_libc_version;
    // The text lies in glibc's constants, and all from there down to its header is readable.
    Address page = roundDown(addressOf(versionText()), pageSize);
    constexpr uint32_t elfMagic = 0x464c457f;
    while (*pointerTo<uint32_t>(page) != elfMagic)
      page -= pageSize;
    start = page;
  }
  const auto *segment = pointerTo<ElfW(Phdr)>(start + pointerTo<ElfW(Ehdr)>(start)->e_phoff);
  while (segment->p_type != PT_DYNAMIC)
    ++segment;
  return {start, pointerTo<ElfW(Dyn)>(start + segment->p_vaddr)};
}

} // namespace heapwarden
