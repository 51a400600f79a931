#include "runtime/event/event.h"

#include "runtime/event/type_name.h"
#include "runtime/platform/lock.h"
#include "runtime/platform/own_memory.h"
#include "runtime/stack/depot.h"

#include <algorithm>
#include <cstring>
#include <iterator>

namespace heapwarden {

constinit Event *eventsById[size_t{1} << eventIdBits] = {};
// Its form is no form, so that no action equals it.
constinit Event unknownEvent{.action = {.traits = 31}, .isEarly = false, .stack = &emptyStack};

namespace {

constinit uint32_t eventCount = 1;

/// Thousands of events share each site and type, so the last copies are used again.
const char *copyOf(std::string_view text) {
  constexpr unsigned cacheBits = 8;
  constinit static const char *recent[size_t{1} << cacheBits] = {};
  const char *&copy = recent[hashSlot(addressOf(text.data()), cacheBits)];
  if (!copy || copy != text)
    copy = copyPermanent(text.data(), text.size());
  return copy;
}

Event *findAmong(const Stack &stack, const Action &action, const Event *call, uint32_t causedBy) {
  Event *event = stack.events.load(std::memory_order_acquire);
  while (event && !(event->action == action && event->call == (call ? call : event) &&
                    event->causedBy == causedBy))
    event = event->next;
  return event;
}

/// Bits 6 and 7 are left for the release function. It is never 0, which stands for no pair.
uint64_t signatureOf(const Event &event) {
  const uint64_t families = 1 + static_cast<int>(event.served) + 4 * static_cast<int>(event.family);
  const bool isAligned = event.served != Family::Malloc && event.call->action.alignment();
  const uint64_t type =
      event.isNewExpression() ? hashSlot(event.action.traits >> 9, 56) ^ event.typeKey : 0;
  return families | event.isNewExpression() << 4 | isAligned << 5 | type << 8;
}

/// `origin` is the event that the new one refines, if any.
Event *findOrCreate(Stack &stack, const Action &action, const Event *origin, uint32_t causedBy) {
  Event *call = origin ? origin->call : nullptr;
  if (Event *known = findAmong(stack, action, call, causedBy))
    return known;
  if (&stack == &emptyStack && holdsLock())
    return nullptr;
  const Locked locked(Lock::Stacks);
  if (Event *known = findAmong(stack, action, call, causedBy))
    return known;
  Event *event = eventCount < std::size(eventsById) ? createPermanent<Event>() : nullptr;
  if (!event)
    return nullptr;
  event->action = action;
  event->id = eventCount++;
  event->stack = &stack;
  event->call = call ? call : event;
  event->causedBy = causedBy;
  event->family = familyOf(action.form());
  event->served = event->call->family;
  event->tag = stack.id | static_cast<uint32_t>(event->served) << 24;
  // A finding repeats an action whose strings may have been unloaded since.
  if (action.site)
    event->siteText = causedBy ? origin->siteText : copyOf(action.site);
  if (action.type) {
    event->typeText = causedBy ? origin->typeText : copyOf(typeNameIn(action.type));
    event->typeKey = typeKeyOf(event->typeText);
  }
  event->signature = signatureOf(*event);
  if (event->isNewExpression() &&
      !(event->family == Family::New && action.has(__heapwarden_has_virtual_destructor)))
    event->signatureMask = ~uint64_t{0};
  eventsById[event->id] = event;
  event->next = stack.events;
  stack.events = event;
  return event;
}

void noteSite(const Event &event) {
  if (event.action.site && !event.action.has(__heapwarden_in_system_header))
    event.stack->root->usersLine = event.action.site;
}

} // namespace

Event &findEvent(Stack &stack, const Action &action) {
  Event *event = findOrCreate(stack, action, nullptr, 0);
  if (!event) {
    // An initializer would move the whole table from bss into the file.
    eventsById[0] = &unknownEvent;
    return unknownEvent;
  }
  noteSite(*event);
  stack.recentEvent.store(event, std::memory_order_release);
  return *event;
}

Event &refineEvent(Event &origin, const Action &action, uint32_t causedBy) {
  Event *event = origin.id ? findOrCreate(*origin.stack, action, &origin, causedBy) : nullptr;
  if (!event)
    return origin;
  // Behind a class's own operator new, the innermost frame is that operator's, and its next block
  // may hold a pool.
  if (event->family == event->served && !causedBy) {
    noteSite(*event);
    origin.refinement.store(event, std::memory_order_release);
  }
  return *event;
}

bool siteHasMatched(const Event &release) {
  return release.siteText &&
         std::any_of(eventsById + 1, eventsById + eventCount, [&](const Event *event) {
           return event->hasMatched && event->family == release.family && event->siteText &&
                  strcmp(event->siteText, release.siteText) == 0;
         });
}

} // namespace heapwarden
