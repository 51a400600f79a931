#include "runtime/finding/event_records.h"

#include "runtime/finding/log.h"
#include "runtime/platform/glibc/linkage.h"
#include "runtime/protocol/forms.h"
#include "runtime/stack/twins.h"

#include <cstdio>
#include <utility>

namespace heapwarden {
namespace {

bool isNewsToLog(uint32_t &loggedIn) {
  return std::exchange(loggedIn, logGeneration()) != logGeneration();
}

Event *starterOf(const Event &event) {
  const uint32_t id = event.stack->starter;
  return id == 0 || id == severalStarters ? nullptr : &eventWithId(id);
}

/// A signal handler, or a new_handler, is called through the runtime.
bool isRuntime(const Module &module) {
  return !isStaticallyLinked && module.pages.contains(addressOf(&unknownEvent));
}

} // namespace

const char *nameOf(Form form) {
  constexpr std::span names = wordsOf(protocol::Form{});
  static_assert(names.size() == __heapwarden_form_delete_array + 1);
  return form != __heapwarden_form_unknown && form < names.size() ? names[form] : nullptr;
}

void logModule(Module &module) {
  if (!isNewsToLog(module.loggedIn))
    return;
  char buildId[2 * 64 + 1] = {};
  for (size_t index = 0; index < std::min(module.buildId.size(), sizeof buildId / 2); ++index)
    snprintf(buildId + 2 * index, 3, "%02x", module.buildId[index]);
  LogRecord record(RecordType::Module);
  record.add(Field::Id, module.id);
  record.add(Field::Path, module.path);
  if (*buildId)
    record.add(Field::BuildId, buildId);
  if (module.endStack != UINT32_MAX)
    record.addRaw(Field::Unloaded, "true");
  record.commit();
}

static void logOneEvent(Event &event) {
  if (!isNewsToLog(event.loggedIn))
    return;
  char frames[Stack::mostFrames * sizeof "[4294967295,140737488355328]," + 2] = "[";
  size_t length = 1;
  for (const Step &step : event.stack->steps()) {
    const Address pc = step.pc & ~Stack::staleBit;
    Module *module = moduleOfFrame(pc - 1, event.stack->id);
    if (!pc || (module && isRuntime(*module)))
      continue;
    if (module)
      logModule(*module);
    length += snprintf(frames + length, sizeof frames - length, "%s[%u,%lu]", length > 1 ? "," : "",
                       module ? module->id : 0, pc - 1 - (module ? module->bias : 0));
  }
  frames[length++] = ']';

  LogRecord record(RecordType::Event);
  record.add(Field::Id, event.id);
  const char *form = nameOf(event.action.form());
  if (form || event.typeText)
    record.add(Field::Form, form ? form : event.typeText);
  if (event.siteText)
    record.add(Field::Site, event.siteText);
  if (event.action.has(__heapwarden_in_system_header))
    record.addRaw(Field::System, "true");
  if (form && event.typeText) {
    record.add(Field::Type, event.typeText);
    record.add(Field::TypeSize, static_cast<int64_t>(event.action.typeSize()));
  }
  if (event.action.has(__heapwarden_has_destructor))
    record.addRaw(Field::HasDestructor, "true");
  if (const Event *starter = starterOf(event); starter && starter->loggedIn == logGeneration())
    record.add(Field::Started, starter->id);
  if (event.stack->isCut)
    record.addRaw(Field::Cut, "true");
  record.addRaw(Field::Frames, {frames, length});
  record.commit();
}

void logEvent(Event &event) {
  // Threads may start each other without end, so only the last few starts are kept.
  Event *chain[5] = {&event};
  size_t count = 1;
  while (count < std::size(chain) && (chain[count] = starterOf(*chain[count - 1])))
    ++count;
  while (count-- > 0)
    logOneEvent(*chain[count]);
}

} // namespace heapwarden
