// The calls of AddressSanitizer's interface that describe code and memory, or steer its reports.
#include "runtime/entry/export.h"
#include "runtime/finding/region.h"
#include "runtime/platform/text.h"
#include "runtime/stack/depot.h"

#include <atomic>
#include <cstdio>

using namespace heapwarden;

namespace {

size_t copyStack(const Event &event, void **trace, size_t room, int *thread) {
  size_t count = 0;
  for (const Step &step : event.stack->steps())
    if (trace && count < room)
      trace[count++] = pointerTo(step.pc - 1);
  if (thread)
    *thread = -1;
  return count;
}

/// The text is a list of strings, which ends with an empty one.
void describePlace(const void *place, char *text, size_t room) {
  const Address address = addressOf(place);
  memset(text, 0, room);
  if (const Module *module = moduleAt(address); module && room > 1)
    snprintf(text, room - 1, "(%s+%#lx)", module->path, address - module->bias);
}

} // namespace

HEAPWARDEN_EXPORT size_t __asan_get_alloc_stack(void *address, void **trace, size_t room,
                                                int *thread) {
  const Block block = blockAt(addressOf(address));
  return block ? copyStack(eventWithId(block.record[Record::origin]), trace, room, thread) : 0;
}

HEAPWARDEN_EXPORT size_t __asan_get_free_stack(void *address, void **trace, size_t room,
                                               int *thread) {
  const Block block = blockAt(addressOf(address));
  return block.state() == State::Released
             ? copyStack(eventWithId(block.record[Record::release]), trace, room, thread)
             : 0;
}

HEAPWARDEN_EXPORT const char *__asan_locate_address(void *address, char *name, size_t nameRoom,
                                                    void **start, size_t *size) {
  const Block block = blockAt(addressOf(address));
  if (name && nameRoom)
    *name = 0;
  if (start)
    *start = block ? pointerTo(block.user) : nullptr;
  if (size)
    *size = block ? block.size : 0;
  if (block)
    return "heap";
  const Region region = regionOf(addressOf(address));
  if (region.kind == protocol::Region::Stack)
    return "stack";
  return region.module ? "global" : "heap-invalid";
}

HEAPWARDEN_EXPORT void __sanitizer_symbolize_pc(void *pc, const char *, char *text, size_t room) {
  describePlace(pc, text, room);
}

HEAPWARDEN_EXPORT void __sanitizer_symbolize_global(void *address, const char *, char *text,
                                                    size_t room) {
  describePlace(address, text, room);
}

HEAPWARDEN_EXPORT int __sanitizer_get_module_and_offset_for_pc(void *pc, char *path, size_t room,
                                                               void **offset) {
  const Module *module = moduleAt(addressOf(pc));
  if (!module)
    return 0;
  if (path)
    snprintf(path, room, "%s", module->path);
  if (offset)
    *offset = pointerTo(addressOf(pc) - module->bias);
  return 1;
}

HEAPWARDEN_EXPORT int __sanitizer_acquire_crash_state() {
  constinit static std::atomic<bool> isTaken = false;
  return !isTaken.exchange(true);
}

HEAPWARDEN_EXPORT void __sanitizer_print_stack_trace() {
  const Stack &stack = *resolveStack(thisCaller().frame(), nullptr).stack;
  Text text;
  unsigned number = 0;
  for (const Step &step : stack.steps())
    if (const Module *module = moduleOfFrame(step.pc - 1, stack.id))
      text.format("    #%u (%s+%#lx)\n", number++, module->path, step.pc - 1 - module->bias);
  writeAll(2, text.view());
}

// These steer reports that have no counterpart here; docs/from-asan.md lists them.
HEAPWARDEN_EXPORT void __sanitizer_set_report_path(const char *) {}
HEAPWARDEN_EXPORT void __sanitizer_set_report_fd(void *) {}
HEAPWARDEN_EXPORT void __sanitizer_set_death_callback(void (*)()) {}
HEAPWARDEN_EXPORT void __sanitizer_sandbox_on_notify(void *) {}
HEAPWARDEN_EXPORT void __asan_set_death_callback(void (*)()) {}
HEAPWARDEN_EXPORT void __asan_set_error_report_callback(void (*)(const char *)) {}
HEAPWARDEN_EXPORT const char *__sanitizer_get_report_path() { return nullptr; }
HEAPWARDEN_EXPORT void __sanitizer_print_memory_profile(size_t, size_t) {}
HEAPWARDEN_EXPORT int __asan_update_allocation_context(void *) { return 0; }
HEAPWARDEN_EXPORT void *__asan_get_report_pc() { return nullptr; }
HEAPWARDEN_EXPORT void *__asan_get_report_bp() { return nullptr; }
HEAPWARDEN_EXPORT void *__asan_get_report_sp() { return nullptr; }
HEAPWARDEN_EXPORT void *__asan_get_report_address() { return nullptr; }
HEAPWARDEN_EXPORT int __asan_get_report_src_address(const void **, size_t *) { return 0; }
HEAPWARDEN_EXPORT int __asan_get_report_dest_address(const void **, size_t *) { return 0; }
HEAPWARDEN_EXPORT int __asan_get_report_dealloc_address(const void **, size_t *) { return 0; }
HEAPWARDEN_EXPORT int __asan_get_report_first_address(const void **, size_t *) { return 0; }
HEAPWARDEN_EXPORT int __asan_get_report_second_address(const void **, size_t *) { return 0; }
HEAPWARDEN_EXPORT int __asan_get_report_access_type() { return 0; }
HEAPWARDEN_EXPORT size_t __asan_get_report_access_size() { return 0; }
HEAPWARDEN_EXPORT const char *__asan_get_report_description() { return ""; }

HEAPWARDEN_EXPORT void __sanitizer_report_error_summary(const char *summary) {
  warn("%s", summary);
}
