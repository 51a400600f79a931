#include "runtime/check/private_operators.h"

#include "runtime/stack/depot.h"

#include <algorithm>
#include <cstring>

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

bool isPlainCallFromCxxLibrary(const Event &event) {
  if (event.family != Family::Malloc || event.action.site || event.stack->depth == 0)
    return false;
  const Address pc = event.stack->steps()[0].pc() & ~Stack::staleBit;
  Module *module = moduleOfFrame(pc, event.stack->id);
  // The executable's operators are the process's, and an unloaded library can no longer be read.
  if (!module || module->isExecutable)
    return false;
  if (!module->hasCxxLibrary && module->endStack == UINT32_MAX)
    module->hasCxxLibrary = definesBadAlloc(*module);
  return module->hasCxxLibrary.value_or(true);
}

} // namespace

bool passedPrivateOperator(const Event &origin, const Event &release) {
  return isPlainCallFromCxxLibrary(*origin.call) || isPlainCallFromCxxLibrary(release);
}

} // namespace heapwarden
