#include "runtime/check/stack_variables.h"

#include "runtime/base/split.h"
#include "runtime/check/variable_loops.h"
#include "runtime/platform/glibc/thread_stack.h"
#include "runtime/platform/linux/signal_stack.h"
#include "runtime/platform/linux/stopped_threads.h"
#include "runtime/platform/linux/system_call.h"
#include "runtime/stack/depot.h"

#include <array>
#include <charconv>

namespace heapwarden {
namespace {

/// Both compilers align protected locals to this, and leave as much before the first.
constexpr size_t gapBytes = 32;

/// What stands in the gap before a frame's locals, or before an alloca.
struct Header {
  static constexpr Address ofLocals = 0x41b58ab3;
  static constexpr Address ofAlloca = 0x6877616c6c6f6361;

  Address magic;
  /// For locals: "COUNT", then "OFFSET SIZE LENGTH NAME[:LINE]" for each. For an alloca, its size.
  Address description;
  /// In the function.
  Address pc;

  bool operator==(const Header &) const = default;
};

struct Local {
  Range bytes;
  std::string_view name;
};

struct LiveFrame {
  Range bytes;
  Address pc;
  int thread;
};

size_t takeNumber(std::string_view &text) {
  const std::string_view digits = takeUntil(text, ' ');
  size_t number = 0;
  std::from_chars(digits.begin(), digits.end(), number);
  return number;
}

/// The local that an access from `start` was most likely meant for.
Local nearestLocal(const Header &header, Address start) {
  if (header.magic == Header::ofAlloca)
    return {{addressOf(&header) + gapBytes, addressOf(&header) + gapBytes + header.description},
            {}};
  std::string_view text = pointerTo<char>(header.description);
  Local best;
  size_t bestDistance = SIZE_MAX;
  for (size_t count = takeNumber(text); count; --count) {
    const Address begin = addressOf(&header) + takeNumber(text);
    const Range bytes{begin, begin + takeNumber(text)};
    const size_t length = std::min(takeNumber(text), text.size());
    // Overruns are far commoner than underruns.
    const size_t distance = start < begin       ? 2 * (begin - start)
                            : start < bytes.end ? 0
                                                : start - bytes.end + 1;
    if (distance < bestDistance) {
      best = {bytes, {text.data(), length}};
      bestDistance = distance;
    }
    text.remove_prefix(std::min(length + 1, text.size()));
  }
  return best;
}

std::optional<LiveFrame> frameHolding(Address address, Unwinder unwinder, int thread) {
  for (Frame inner = unwinder.frame(); unwinder.step() == Unwinder::Step::Moved;
       inner = unwinder.frame())
    if (const Range bytes{inner.sp, unwinder.frame().sp}; !bytes.empty() && bytes.contains(address))
      return LiveFrame{bytes, inner.pc, thread};
  return {};
}

std::optional<LiveFrame> liveFrameAt(Address address, Frame from) {
  if (const std::optional<LiveFrame> own = frameHolding(address, Unwinder(from), threadId()))
    return own;
  if (isSingleThreaded())
    return {};
  const StoppedThreads stopped;
  for (const StoppedThread &thread : stopped.others())
    if (thread.context)
      if (const auto frame = frameHolding(address, Unwinder(*thread.context), thread.id))
        return frame;
  return {};
}

/// Whether both addresses are in one function. GCC puts a function's cold part elsewhere, under an
/// unwind entry of its own that does not start as a function does.
bool isSameFunction(Address pc, Address returnAddress) {
  const std::optional<FrameRules> described = frameRulesAt(pc + 1);
  const std::optional<FrameRules> running = frameRulesAt(returnAddress);
  if (!described || !running || described->table.header != running->table.header)
    return false;
  const auto isColdPart = [&](const FrameRules &part) {
    const std::optional<FrameRules> first = frameRulesAt(part.function + 1);
    return first && first->cfa.value != static_cast<int32_t>(callFrameBytes);
  };
  return described->function == running->function || isColdPart(*running) || isColdPart(*described);
}

/// The program goes on after a finding, and an underrun may then write over a part of a header.
bool isIntact(const Header &header) {
  if (header.magic == Header::ofAlloca)
    return true;
  const Module *module = moduleAt(header.pc);
  return module && module->pages.contains(header.description);
}

/// The header of the frame's own that describes the address, or null.
const Header *headerFor(Address address, const LiveFrame &frame) {
  for (Address at = roundDown(address, granuleBytes); at >= frame.bytes.begin; at -= granuleBytes) {
    const auto poison = static_cast<Poison>(*shadowOf(at));
    const auto *header = pointerTo<Header>(at);
    if (((poison == Poison::BeforeLocals && header->magic == Header::ofLocals) ||
         (poison == Poison::BeforeAlloca && header->magic == Header::ofAlloca)) &&
        isSameFunction(header->pc, frame.pc) && isIntact(*header))
      return header;
  }
  return nullptr;
}

bool isWhollyOutOfScope(Range bytes) {
  return std::all_of(shadowOf(bytes.begin), shadowOf(bytes.end - 1) + 1, [](int8_t shadow) {
    return static_cast<Poison>(shadow) == Poison::OutOfScope;
  });
}

/// GCC's code takes a new frame's shadow for clear and poisons only the gaps, so a local keeps the
/// mark of whatever lay there before. Such marks reach beyond the frame's first or last gap.
bool liesOnStalePoison(const Header &header, Range local, Address frameEnd) {
  const int8_t *last = shadowOf(frameEnd);
  const auto is = [](Poison poison) {
    return [poison](int8_t shadow) { return static_cast<Poison>(shadow) == poison; };
  };
  const auto isOfLocals = [](int8_t shadow) {
    return std::ranges::count(std::array{Poison::BeforeLocals, Poison::BetweenLocals,
                                         Poison::AfterLocals, Poison::OutOfScope},
                              static_cast<Poison>(shadow)) != 0;
  };
  const int8_t *lastGap =
      std::find_if<const int8_t *>(shadowOf(local.end), last, is(Poison::AfterLocals));
  const int8_t *beyond = std::find_if_not(lastGap, last, is(Poison::AfterLocals));
  return isOfLocals(shadowOf(addressOf(&header))[-1]) || (beyond != last && isOfLocals(*beyond));
}

/// Whether the poison at `address` is the gap that a function keeps around this local.
bool isInGapOf(Range local, Address address) {
  const Range between =
      address < local.begin ? Range{address, local.begin} : Range{local.end, address + 1};
  return std::none_of(shadowOf(between.begin), shadowOf(between.end - 1) + 1,
                      [](int8_t shadow) { return shadow == 0; });
}

std::optional<Kind> faultAt(Address poisoned, Range local, Address start) {
  if (local.contains(poisoned))
    return isWhollyOutOfScope(local) ? std::optional(Kind::UseAfterScope) : std::nullopt;
  if (poisonAt(poisoned) == Poison::OutOfScope && roundDown(poisoned, granuleBytes) >= local.end)
    return {};
  if (!isInGapOf(local, poisoned))
    return {};
  return start < local.begin ? Kind::Underrun : Kind::Overrun;
}

/// Clears the stretch of stack poison that starts here, as far as `limit`.
void clearStale(Address poisoned, Address limit) {
  int8_t *shadow = shadowOf(poisoned);
  const int8_t stale = *shadow;
  for (*shadow++ = 0; shadow < shadowOf(limit) && *shadow == stale;)
    *shadow++ = 0;
}

void reportLocal(Kind kind, const Header &header, const Local &local, int thread, Address poisoned,
                 const BadAccess &bad, Event &accessed) {
  if (kind != Kind::UseAfterScope && countIfRunningOn(poisoned, accessed))
    return;
  Finding finding = findingAbout(kind, {}, local.bytes.begin, bad, accessed);
  // Its address differs from call to call, but its place in the frame's description does not.
  finding.variable = local.name.data() ? addressOf(local.name.data()) : header.pc;
  finding.add(Field::Region, protocol::Region::Stack);
  finding.add(Field::Thread, thread);
  finding.add(Field::Bytes, local.bytes.size());
  if (std::string_view rest = local.name; !rest.empty()) {
    const size_t colon = rest.rfind(':');
    finding.add(Field::Variable, std::string_view(rest.data(), std::min(colon, rest.size())));
    rest.remove_prefix(colon == std::string_view::npos ? rest.size() : colon + 1);
    if (const size_t line = takeNumber(rest))
      finding.add(Field::VariableLine, line);
  }
  // An event's frame is a return address, and so lies just after the place that it stands for.
  if (!isKnown(finding))
    finding.declared =
        &eventAt(*stackOfOneFrame(header.pc + (header.magic == Header::ofLocals)), {});
  reportInVariable(finding, poisoned);
}

/// The frame that this thread last found live, so that a faulty loop unwinds only once.
struct Believed {
  const Event *accessed = nullptr;
  LiveFrame frame{};
  /// Where the same fault would be found again. Judging it takes as long as the frame is large.
  Range faulty;
  Kind kind{};
  Local local;
  const Header *header = nullptr;
  /// Tells whether the frame at that place is still one of the same function.
  Header headerThen{};
};
constinit thread_local Believed believed;

} // namespace

bool judgeNearLocal(Address poisoned, const BadAccess &bad, Frame from) {
  Event &accessed = accessEvent(bad, from);
  if (believed.accessed == &accessed && believed.faulty.contains(poisoned) &&
      *believed.header == believed.headerThen) {
    reportLocal(believed.kind, *believed.header, believed.local, believed.frame.thread, poisoned,
                bad, accessed);
    return true;
  }
  const std::optional<LiveFrame> frame =
      believed.accessed == &accessed && believed.frame.bytes.contains(poisoned)
          ? believed.frame
          : liveFrameAt(poisoned, from);
  const Header *header = frame ? headerFor(poisoned, *frame) : nullptr;
  if (!header) {
    clearStale(poisoned, frame ? frame->bytes.end : roundUp(poisoned + 1, pageSize));
    return false;
  }
  Local local = nearestLocal(*header, bad.bytes.begin);
  if (!local.bytes.contains(bad.bytes.begin))
    local = nearestLocal(*header, poisoned);
  const std::optional<Kind> fault = faultAt(poisoned, local.bytes, bad.bytes.begin);
  const bool isOutOfScope = fault == Kind::UseAfterScope;
  if (!fault || (isOutOfScope && liesOnStalePoison(*header, local.bytes, frame->bytes.end))) {
    if (local.bytes.contains(poisoned))
      unpoison(local.bytes);
    else
      clearStale(poisoned, frame->bytes.end);
    return false;
  }
  const Range faulty = isOutOfScope ? local.bytes : Range{poisoned, poisoned + 1};
  believed = {&accessed, *frame, faulty, *fault, local, header, *header};
  reportLocal(*fault, *header, local, frame->thread, poisoned, bad, accessed);
  return true;
}

std::optional<Address> callInFrameHolding(Address address) {
  const std::optional<LiveFrame> frame = frameHolding(address, Unwinder::here(), 0);
  return frame ? std::optional(frame->pc - 1) : std::nullopt;
}

void clearStackPoison(Address sp) {
  if (!hasShadow)
    return;
  // The end of a fiber's stack is not known, and the cost must not depend on what lies beyond it.
  constexpr size_t farthestOnOtherStack = 128 * kibibyte;
  const Range home = homeStack();
  const Address top = home.contains(sp) ? home.end : sp + farthestOnOtherStack;
  // A jump out of a handler leaves the frames that the signal interrupted too.
  if (!home.contains(sp) && isOnSignalStack())
    clearShadow(home);
  for (Address at = roundDown(sp, granuleBytes); (at = firstPoisoned({at, top})) < top;
       at = roundDown(at, granuleBytes) + granuleBytes) {
    // A stack in a block or in a global ends before that one's own poison.
    if (const Poison poison = poisonAt(at); poison == Poison::Heap || poison == Poison::AfterGlobal)
      return;
    *shadowOf(at) = 0;
  }
}

void poisonAroundAlloca(Address start, size_t size, Address pc) {
  const Address end = start + size;
  *pointerTo<Header>(start - gapBytes) = {Header::ofAlloca, size, pc};
  poison({start - gapBytes, start}, Poison::BeforeAlloca);
  poison({roundDown(end, granuleBytes), roundUp(end, gapBytes) + gapBytes}, Poison::AfterAlloca);
  unpoison({roundDown(end, granuleBytes), end});
}

} // namespace heapwarden
