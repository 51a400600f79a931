#include "runtime/platform/glibc/linkage.h"

#include <algorithm>
#include <link.h>
#include <span>
#include <sys/auxv.h>

// A compiler's sysroot, such as conda's, may hold glibc 2.34, which lacks this function.
#pragma weak _dl_find_object

/// The linker defines it, unless a linker script keeps the header out of memory.
extern "C" [[gnu::weak, gnu::visibility("hidden")]] char __ehdr_start[];

namespace heapwarden {
namespace {

constinit link_map executable{0, const_cast<char *>(""), nullptr, nullptr, nullptr};
constinit link_map vdso{0, const_cast<char *>("linux-vdso.so.1"), nullptr, nullptr, nullptr};

bool findInImage(char *image, link_map &map, void *address, dl_find_object &object) {
  if (!image)
    return false;
  const auto *header = reinterpret_cast<Elf64_Ehdr *>(image);
  const std::span segments(reinterpret_cast<Elf64_Phdr *>(image + header->e_phoff),
                           header->e_phnum);
  // The first segment that is loaded starts with the header.
  const Elf64_Addr first = std::ranges::find(segments, PT_LOAD, &Elf64_Phdr::p_type)->p_vaddr;
  map.l_addr = reinterpret_cast<Elf64_Addr>(image) - first;
  object = {};
  object.dlfo_map_start = image;
  object.dlfo_link_map = &map;
  for (const Elf64_Phdr &segment : segments) {
    char *start = image + (segment.p_vaddr - first);
    if (segment.p_type == PT_LOAD)
      object.dlfo_map_end = start + segment.p_memsz;
    else if (segment.p_type == PT_GNU_EH_FRAME)
      object.dlfo_eh_frame = start;
  }
  return address >= object.dlfo_map_start && address < object.dlfo_map_end;
}

} // namespace

const bool isStaticallyLinked = true;

void *globalSymbol(const char *) { return nullptr; }
bool isLinkerStub(void *) { return false; }
void *cxxLibrarySymbol(const char *) { return nullptr; }

bool findObject(void *address, dl_find_object &object) {
  if (_dl_find_object)
    return _dl_find_object(address, &object) == 0;
  return findInImage(__ehdr_start, executable, address, object) ||
         findInImage(reinterpret_cast<char *>(getauxval(AT_SYSINFO_EHDR)), vdso, address, object);
}

} // namespace heapwarden
