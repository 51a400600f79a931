// An event is a stack and what happened there: the function or expression, its site and its type.
// A block's record names two of them, by id.
#pragma once

#include "runtime/heap/record.h"
#include "runtime/include/heapwarden/hook_abi.h"
#include "runtime/stack/stack.h"

#include <bit>

namespace heapwarden {

using Form = __heapwarden_form;

/// The forms that may release one another's blocks.
enum class Family : uint8_t { Malloc, New, NewArray };

constexpr Family familyOf(Form form) {
  if (form == __heapwarden_form_new || form == __heapwarden_form_delete)
    return Family::New;
  if (form == __heapwarden_form_new_array || form == __heapwarden_form_delete_array)
    return Family::NewArray;
  return Family::Malloc;
}

/// What an event is apart from its stack. The strings are the program's, compared by address.
struct Action {
  static constexpr unsigned alignmentShift = 18;

  /// A call of an allocation or release function. `alignment` is 0 in the default forms.
  static constexpr Action call(Form form, size_t alignment = 0) {
    return {nullptr, nullptr,
            form | static_cast<uint64_t>(std::bit_width(alignment)) % 64 << alignmentShift};
  }

  Form form() const { return static_cast<Form>(traits & 0xff); }
  bool has(__heapwarden_flag flag) const { return traits & flag; }
  size_t typeSize() const { return traits >> __heapwarden_size_shift; }
  size_t alignment() const { return (size_t{1} << (traits >> alignmentShift & 63)) / 2; }
  /// A new[] expression has no alignment of its own, and keeps here the room for its array count.
  size_t countBytes() const { return alignment(); }
  Action withCountBytes(size_t bytes) const {
    return {site, type, traits | call({}, bytes).traits};
  }
  /// The fast paths expect it to hold.
  [[gnu::always_inline]] bool operator==(const Action &other) const {
    return usually(site == other.site) && usually(type == other.type) &&
           usually(traits == other.traits);
  }

  const char *site = nullptr;
  /// For an access, which has no form, the library call's name.
  const char *type = nullptr;
  uint64_t traits = 0;
};

struct Event {
  bool isNewExpression() const { return action.site && family != Family::Malloc; }

  /// For a release: names its meeting with an allocation, in a release function of family `called`.
  uint64_t pairWith(const Event &origin, Family called) const {
    return (origin.signature & signatureMask) | static_cast<uint64_t>(called) << 6;
  }

  bool isCleanAtCall(const Event &origin, Family called) const {
    return cleanAtCall.load(std::memory_order_relaxed) == pairWith(origin, called);
  }

  Action action;
  /// The event that a hook last made of this one.
  std::atomic<Event *> refinement = &unknownEvent;
  /// For an allocation, all that the judge asks about it. The low byte leaves out its type.
  uint64_t signature = 0;
  /// For a release, the bits of an allocation's signature that matter to it.
  uint64_t signatureMask = 0xff;
  /// For a release, the last allocation that the judge found clean at each stage; see `pairWith`.
  std::atomic<uint64_t> cleanAtExpression = 0;
  std::atomic<uint64_t> cleanAtCall = 0;
  /// For a refinement, the call that served the block; otherwise the event itself.
  Event *call = this;
  uint32_t id = 0;
  /// Goes into the debug header: the stack's id, and the family that served the block.
  uint32_t tag = 0;
  /// The same for all spellings of one class; 0 where that cannot be told.
  uint32_t typeKey = 0;
  /// The family of the expression, and of the function that served its block.
  Family family = Family::Malloc;
  Family served = Family::Malloc;
  /// Its next block is early, as sampling.h has it.
  bool isEarly = true;
  /// That of all its blocks since the early ones, or 0; see check/shapes.h.
  std::atomic<uint8_t> shape = 0;
  /// No code of the program's runs between this release's hook and its call, so both are judged at
  /// the call, which looks the block up only once.
  bool goesStraightToCall = false;
  /// It has released a block of its own form.
  bool hasMatched = false;
  /// An array gets more room after it, so that an element beyond either end is nearest to it.
  uint16_t extraGap = 0;
  uint32_t earlyBlocks = 0;
  /// The finding whose skipped destructor left this block behind.
  uint32_t causedBy = 0;
  /// Which log its record was last written to.
  uint32_t loggedIn = 0;

  Stack *stack = nullptr;
  Event *next = nullptr;
  /// Copies, which outlive the library.
  const char *siteText = nullptr;
  const char *typeText = nullptr;
};

extern constinit Event *eventsById[size_t{1} << eventIdBits];

inline Event &eventWithId(uint32_t id) { return *eventsById[id]; }

Event &findEvent(Stack &stack, const Action &action);

[[gnu::always_inline]] inline Event &eventAt(Stack &stack, const Action &action) {
  Event *recent = stack.recentEvent.load(std::memory_order_acquire);
  if (recent->action == action) [[likely]]
    return *recent;
  return findEvent(stack, Action(action));
}

/// The allocation `origin`, as made by another expression, or as left behind by a finding.
Event &refineEvent(Event &origin, const Action &action, uint32_t causedBy = 0);

/// Whether any release at this one's site, by whatever stack, had a block of its own form.
bool siteHasMatched(const Event &release);

} // namespace heapwarden
