#include "runtime/finding/region.h"

#include "runtime/heap/locals/fake_stack.h"
#include "runtime/heap/page_heap.h"
#include "runtime/heap/page_map.h"
#include "runtime/platform/linux/memory_map.h"
#include "runtime/platform/linux/stopped_threads.h"
#include "runtime/platform/linux/system_call.h"
#include "runtime/stack/depot.h"

namespace heapwarden {
namespace {

using RegionKind = protocol::Region;

std::optional<RegionKind> segmentKindOf(const Module &module, Address address) {
  std::optional<RegionKind> kind;
  for (const Elf64_Phdr &segment : module.segments) {
    const Address offset = address - module.bias - segment.p_vaddr;
    if (offset >= segment.p_memsz)
      continue;
    if (segment.p_type == PT_GNU_RELRO)
      return RegionKind::Constants;
    if (segment.p_type != PT_LOAD)
      continue;
    if (segment.p_flags & PF_W)
      kind = offset < segment.p_filesz ? RegionKind::Data : RegionKind::Bss;
    else
      kind = segment.p_flags & PF_X ? RegionKind::Code : RegionKind::Constants;
  }
  return kind;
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
    return {RegionKind::Heap};
  if (const std::optional<FakeFrame> frame = fakeFrameAt(address))
    return {RegionKind::Stack, frame->thread};
  if (Module *module = moduleAt(address))
    if (const auto kind = segmentKindOf(*module, address))
      return {*kind, 0, module};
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
  return {thread ? RegionKind::Stack : RegionKind::Mapping, thread};
}

void addRegion(Finding &finding, Address address) {
  const Region region = regionOf(address);
  finding.add(Field::Region, region.kind);
  if (region.thread)
    finding.add(Field::Thread, region.thread);
  if ((finding.module = region.module))
    finding.add(Field::Offset, address - region.module->bias);
}

} // namespace heapwarden
