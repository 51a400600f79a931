#include "runtime/finding/region.h"

#include "runtime/heap/page_heap.h"
#include "runtime/heap/page_map.h"
#include "runtime/platform/linux/memory_map.h"
#include "runtime/platform/linux/stopped_threads.h"
#include "runtime/platform/linux/system_call.h"
#include "runtime/stack/depot.h"

namespace heapwarden {
namespace {

const char *segmentNameOf(const Module &module, Address address) {
  const char *name = nullptr;
  for (const Elf64_Phdr &segment : module.segments) {
    const Address offset = address - module.bias - segment.p_vaddr;
    if (offset >= segment.p_memsz)
      continue;
    if (segment.p_type == PT_GNU_RELRO)
      return "constants";
    if (segment.p_type != PT_LOAD)
      continue;
    if (segment.p_flags & PF_W)
      name = offset < segment.p_filesz ? "data" : "bss";
    else
      name = segment.p_flags & PF_X ? "code" : "constants";
  }
  return name;
}

/// The thread whose stack pointer is in `pages`, or 0.
int threadRunningIn(Range pages) {
  if (pages.contains(addressOf(__builtin_frame_address(0))))
    return threadId();
  const StoppedThreads stopped;
  for (const StoppedThread &thread : stopped.others())
    if (thread.context && pages.contains(stackPointerOf(*thread.context)))
      return thread.id;
  return 0;
}

} // namespace

Region regionOf(Address address) {
  if (spanAt(address) || isInHeap(address))
    return {"heap"};
  if (Module *module = moduleAt(address))
    if (const char *name = segmentNameOf(*module, address))
      return {name, 0, module};
  Range pages;
  bool isMainStack = false;
  forEachMapping([&](const Mapping &mapping) {
    if (mapping.pages.contains(address)) {
      pages = mapping.pages;
      isMainStack = mapping.name == "[stack]";
    }
  });
  if (pages.empty())
    return {};
  const int thread = isMainStack ? processId() : threadRunningIn(pages);
  return {thread ? "stack" : "mapping", thread};
}

} // namespace heapwarden
