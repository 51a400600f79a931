#include "runtime/stack/modules.h"

#include "runtime/heap/block.h"
#include "runtime/platform/glibc/linkage.h"
#include "runtime/platform/linux/memory_map.h"
#include "runtime/platform/processor.h"
#include "runtime/platform/text.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/auxv.h>

namespace heapwarden {
namespace {

/// All modules, and those that are still loaded, newest first. Readers take no lock.
constinit std::atomic<Module *> modules = nullptr;
constinit std::atomic<Module *> loaded = nullptr;

template <class Condition> Module *findLoaded(Condition condition) {
  Module *module = loaded;
  while (module && !condition(*module))
    module = module->nextLoaded;
  return module;
}

std::span<const Elf64_Phdr> segmentsOf(const dl_find_object &object) {
  if (!*object.dlfo_link_map->l_name)
    return {pointerTo<Elf64_Phdr>(getauxval(AT_PHDR)), getauxval(AT_PHNUM)};
  const Address start = addressOf(object.dlfo_map_start);
  const Address magic = peek(start);
  if (memcmp(&magic, ELFMAG, SELFMAG) != 0)
    return {};
  const auto *header = pointerTo<Elf64_Ehdr>(start);
  return {pointerTo<Elf64_Phdr>(start + header->e_phoff), header->e_phnum};
}

std::span<const uint8_t> copyBuildId(Range notes, size_t alignment) {
  while (notes.begin + sizeof(Elf64_Nhdr) <= notes.end) {
    const auto *note = pointerTo<Elf64_Nhdr>(notes.begin);
    const Address content = roundUp(addressOf(note + 1) + note->n_namesz, alignment);
    if (note->n_type == NT_GNU_BUILD_ID && note->n_namesz == 4 && memcmp(note + 1, "GNU", 4) == 0)
      return {reinterpret_cast<const uint8_t *>(
                  copyPermanent(pointerTo<char>(content), note->n_descsz)),
              note->n_descsz};
    notes.begin = roundUp(content + note->n_descsz, alignment);
  }
  return {};
}

/// The loader's name may be relative to a folder that the program has since left.
const char *copyPath(const char *name, Address inside) {
  const char *path = nullptr;
  if (*name != '/') {
    forEachMapping([&](const Mapping &mapping) {
      if (mapping.pages.contains(inside) && !mapping.name.empty())
        path = copyPermanent(mapping.name.data(), mapping.name.size());
    });
  }
  if (!*name)
    name = pointerTo<char>(getauxval(AT_EXECFN));
  return path ? path : copyPermanent(name, strlen(name));
}

} // namespace

Module *enrolModuleAt(Address address, uint32_t nextStackId) {
  dl_find_object object;
  if (!findObject(pointerTo(address), object))
    return nullptr;
  if (Module *known = moduleOfLinkMap(addressOf(object.dlfo_link_map)))
    return known;
  auto *module = createPermanent<Module>();
  if (!module)
    return nullptr;
  module->bias = object.dlfo_link_map->l_addr;
  module->linkMap = addressOf(object.dlfo_link_map);
  module->pages = {addressOf(object.dlfo_map_start), addressOf(object.dlfo_map_end)};
  module->segments = segmentsOf(object);
  for (const Elf64_Phdr &segment : module->segments) {
    const Range bytes{module->bias + segment.p_vaddr,
                      module->bias + segment.p_vaddr + segment.p_memsz};
    if (segment.p_type == PT_LOAD)
      module->pages = {std::min(module->pages.begin, bytes.begin),
                       std::max(module->pages.end, bytes.end)};
    if (segment.p_type == PT_LOAD && segment.p_flags & PF_W)
      module->writable = {module->writable.empty() ? bytes.begin : module->writable.begin,
                          bytes.end};
    if (segment.p_type == PT_NOTE && module->buildId.empty())
      module->buildId = copyBuildId(bytes, std::max<size_t>(segment.p_align, 4));
  }
  module->path = copyPath(object.dlfo_link_map->l_name, module->pages.begin);
  module->firstStack = nextStackId;
  module->isExecutable = !*object.dlfo_link_map->l_name;
  if (const Block block = blockAt(module->linkMap))
    block.slot->amend([](Record record) { return record.tiedToModule(); });
  module->next = modules;
  module->id = module->next ? module->next->id + 1 : 1;
  module->nextLoaded = loaded.load();
  modules = loaded = module;
  return module;
}

void markUnloaded(Module &module, uint32_t nextStackId) {
  module.endStack = nextStackId;
  module.loggedIn = 0;
  std::atomic<Module *> *link = &loaded;
  while (*link != &module)
    link = &link->load()->nextLoaded;
  *link = module.nextLoaded.load();
}

Module *moduleOfFrame(Address address, uint32_t stackId) {
  const auto held = [&](const Module &module) {
    return module.pages.contains(address) && stackId >= module.firstStack &&
           stackId < module.endStack;
  };
  Module *module = findLoaded(held);
  for (Module *any = modules; !module && any; any = any->next)
    module = held(*any) ? any : nullptr;
  return module;
}

Module *moduleOfLinkMap(Address block) {
  return findLoaded([block](const Module &module) { return module.linkMap == block; });
}

void forEachWritableSegment(FunctionRef<void(Range)> visit) {
  for (const Module *module = loaded; module; module = module->nextLoaded)
    if (!module->writable.empty())
      visit(module->writable);
}

} // namespace heapwarden
