#include "runtime/check/release/private_operators.h"

#include "runtime/stack/depot.h"

#include <algorithm>
#include <cstring>
#include <link.h>
#include <string_view>

namespace heapwarden {
namespace {

/// operator new throws bad_alloc, so a module that defines it holds that type's mangled name. A
/// module that only refers to the type has the name after "_ZTI".
bool definesBadAlloc(const Module &module) {
  static constexpr std::string_view name("St9bad_alloc", sizeof "St9bad_alloc");
  for (const Elf64_Phdr &segment : module.segments) {
    if (segment.p_type != PT_LOAD || !(segment.p_flags & PF_R) || segment.p_flags & PF_W)
      continue;
    const std::string_view bytes(pointerTo<char>(module.bias + segment.p_vaddr), segment.p_filesz);
    for (size_t at = 0; (at = bytes.find(name, at + 1)) != std::string_view::npos;)
      if (bytes[at - 1] < 'A' || bytes[at - 1] > 'Z')
        return true;
  }
  return false;
}

bool hasPrivateOperators(Module *module) {
  // The executable's operators are the process's.
  if (!module || module->isExecutable || module->pages.contains(addressOf(&hasDeepBoundLibrary)))
    return false;
  if (strstr(module->path, "/libstdc++.so") || strstr(module->path, "/libc++"))
    return hasDeepBoundLibrary;
  // An unloaded library can no longer be read.
  if (!module->hasCxxLibrary && module->endStack == UINT32_MAX)
    module->hasCxxLibrary = definesBadAlloc(*module);
  return module->hasCxxLibrary.value_or(true);
}

bool anyLibraryHasPrivateOperators() {
  const auto visit = [](dl_phdr_info *library, size_t, void *) -> int {
    return hasPrivateOperators(moduleAt(addressOf(library->dlpi_phdr)));
  };
  return dl_iterate_phdr(visit, nullptr);
}

bool isUnhookedCFunction(const Event &event) {
  return event.family == Family::Malloc && !event.action.site && event.stack->depth != 0;
}

} // namespace

bool mayHavePassedPrivateOperator(const Event &origin, const Event &release) {
  // operator delete ends in a jump to free, and leaves no frame to tell by.
  if (isUnhookedCFunction(release))
    return anyLibraryHasPrivateOperators();
  if (!isUnhookedCFunction(*origin.call))
    return false;
  const Address pc = origin.stack->steps()[0].pc & ~Stack::staleBit;
  return hasPrivateOperators(moduleOfFrame(pc, origin.stack->id));
}

} // namespace heapwarden
