#include "runtime/check/variables/stack_variables.h"

#include "runtime/base/split.h"
#include "runtime/check/variables/left_frames.h"
#include "runtime/check/variables/variable_loops.h"
#include "runtime/heap/locals/fake_stack.h"
#include "runtime/platform/glibc/thread_stack.h"
#include "runtime/platform/linux/signal_stack.h"
#include "runtime/platform/linux/stopped_threads.h"
#include "runtime/platform/linux/system_call.h"
#include "runtime/stack/depot.h"

#include <array>
#include <charconv>
#include <utility>

namespace heapwarden {
namespace {

/// Both compilers leave this much before the first protected local, and pad the last to it.
constexpr size_t gapBytes = 32;

/// What stands in the gap before a frame's locals, or before an alloca.
struct Header {
  static constexpr Address ofLocals = 0x41b58ab3;
  static constexpr Address ofReturned = 0x45e0360e;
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

/// In the order of their addresses.
template <class Visit> void forEachLocal(const Header &header, Visit visit) {
  const Address start = addressOf(&header);
  if (header.magic == Header::ofAlloca)
    return visit(Local{{start + gapBytes, start + gapBytes + header.description}, {}});
  std::string_view text = pointerTo<char>(header.description);
  for (size_t count = takeNumber(text); count; --count) {
    const Address begin = start + takeNumber(text);
    const Range bytes{begin, begin + takeNumber(text)};
    const size_t length = std::min(takeNumber(text), text.size());
    visit(Local{bytes, {text.data(), length}});
    text.remove_prefix(std::min(length + 1, text.size()));
  }
}

/// The local that an access from `start` was most likely meant for.
Local nearestLocal(const Header &header, Address start) {
  Local best;
  size_t bestDistance = SIZE_MAX;
  forEachLocal(header, [&](const Local &local) {
    // Overruns are far commoner than underruns.
    const size_t distance = start < local.bytes.begin ? 2 * (local.bytes.begin - start)
                            : start < local.bytes.end ? 0
                                                      : start - local.bytes.end + 1;
    if (distance < bestDistance) {
      best = local;
      bestDistance = distance;
    }
  });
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
  if ((kind == Kind::Overrun || kind == Kind::Underrun) && countIfRunningOn(poisoned, accessed))
    return;
  Finding finding = findingAbout(kind, {}, local.bytes.begin, bad, accessed);
  // Its address differs from call to call, but its place in the frame's description does not.
  finding.variable = local.name.data() ? addressOf(local.name.data()) : header.pc;
  finding.add(Field::Region, protocol::Region::Stack);
  if (thread)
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
  if (header.pc && !isKnown(finding))
    finding.declared =
        &eventAt(*stackOfOneFrame(header.pc + (header.magic != Header::ofAlloca)), {});
  reportInVariable(finding, poisoned);
}

/// The frame that this thread last found live, so that a faulty loop unwinds only once.
struct RecentFrame {
  const Event *accessed = nullptr;
  LiveFrame frame{};
};
constinit thread_local RecentFrame recentFrame;

/// The fault that it last found. Judging one takes as long as the frame is large.
struct RecentFault {
  bool isRepeatedBy(const Event &event, Address poisoned) const {
    return accessed == &event && faulty.contains(poisoned) && *header == headerThen;
  }

  const Event *accessed = nullptr;
  /// Where the same fault would be found again.
  Range faulty;
  Kind kind{};
  Local local;
  int thread = 0;
  const Header *header = nullptr;
  /// Tells whether the frame at that place is still one of the same function.
  Header headerThen{};
};
constinit thread_local RecentFault recentFault;

Local localMeantBy(const Header &header, Address start, Address poisoned) {
  const Local local = nearestLocal(header, start);
  return local.bytes.contains(start) ? local : nearestLocal(header, poisoned);
}

/// A dropped fiber leaves the marks of its ended scopes, and the next one on that stack mostly runs
/// the same functions. If GCC built them, such marks cannot be told from the new frames' own.
bool mayBeOnReusedFiber(const LiveFrame &frame) {
  return mayHaveGccFrames && !fibersAreSeen && frame.thread == threadId() &&
         !homeStack().contains(frame.bytes.begin) && !isOnSignalStack();
}

/// The poison of a fake frame is never stale.
void reportInFakeFrame(const FakeFrame &frame, Address poisoned, const BadAccess &bad,
                       Event &accessed) {
  static constexpr Header unknown{Header::ofLocals, 0, 0};
  const Header *header = &unknown;
  for (Address at = frame.bytes.begin; header == &unknown && at < frame.bytes.end; at += gapBytes)
    if (const auto *found = pointerTo<Header>(at);
        (found->magic == Header::ofLocals || found->magic == Header::ofReturned) &&
        isIntact(*found))
      header = found;
  const Local local = header == &unknown ? Local{{bad.bytes.begin, bad.bytes.begin}, {}}
                                         : localMeantBy(*header, bad.bytes.begin, poisoned);
  const Kind kind = !frame.isInUse                        ? Kind::UseAfterReturn
                    : local.bytes.contains(poisoned)      ? Kind::UseAfterScope
                    : bad.bytes.begin < local.bytes.begin ? Kind::Underrun
                                                          : Kind::Overrun;
  reportLocal(kind, *header, local, frame.thread, poisoned, bad, accessed);
}

/// What both compilers leave after a local of this size, at the least.
size_t leastGapAfter(size_t size) {
  return size <= 16 ? 12 : size <= 128 ? 32 : size <= 512 ? 64 : size <= 4 * kibibyte ? 128 : 256;
}

/// The stretches around the locals that a header describes, if they all lie before `frameEnd`.
void forEachGapAfter(const Header &header, Address frameEnd, FunctionRef<void(Range)> visit) {
  Address at = addressOf(&header), end = at;
  forEachLocal(header, [&](const Local &local) {
    end = at + roundUp(local.bytes.end - at + leastGapAfter(local.bytes.size()), gapBytes);
  });
  if (end > frameEnd)
    return;
  forEachLocal(header, [&](const Local &local) {
    visit({at, local.bytes.begin});
    at = roundUp(local.bytes.end, granuleBytes);
  });
  visit({at, end});
}

/// The shadow cannot help here, since it is cleared before a call of exit. Of two headers, one was
/// left by an earlier call, and its gaps may now hold live pointers.
const Header *onlyHeaderIn(const LiveFrame &frame) {
  const Header *found = nullptr;
  for (Address at = frame.bytes.begin; at + gapBytes < frame.bytes.end; at += sizeof at)
    if (const auto *header = pointerTo<Header>(at);
        peek(at) == Header::ofLocals && isSameFunction(header->pc, frame.pc) && isIntact(*header))
      if (std::exchange(found, header))
        return nullptr;
  return found;
}

} // namespace

bool judgeNearLocal(Address poisoned, const BadAccess &bad, Frame from) {
  Event &accessed = accessEvent(bad, from);
  if (const std::optional<FakeFrame> fake = fakeFrameAt(poisoned)) {
    reportInFakeFrame(*fake, poisoned, bad, accessed);
    return true;
  }
  if (recentFault.isRepeatedBy(accessed, poisoned)) {
    reportLocal(recentFault.kind, *recentFault.header, recentFault.local, recentFault.thread,
                poisoned, bad, accessed);
    return true;
  }
  const std::optional<LiveFrame> frame =
      recentFrame.accessed == &accessed && recentFrame.frame.bytes.contains(poisoned)
          ? recentFrame.frame
          : liveFrameAt(poisoned, from);
  const Header *header = frame ? headerFor(poisoned, *frame) : nullptr;
  if (!header) {
    clearStale(poisoned, frame ? frame->bytes.end : roundUp(poisoned + 1, pageSize));
    return false;
  }
  const Local local = localMeantBy(*header, bad.bytes.begin, poisoned);
  const std::optional<Kind> fault = faultAt(poisoned, local.bytes, bad.bytes.begin);
  const bool isOutOfScope = fault == Kind::UseAfterScope;
  if (!fault || (isOutOfScope && (liesOnStalePoison(*header, local.bytes, frame->bytes.end) ||
                                  mayBeOnReusedFiber(*frame)))) {
    if (local.bytes.contains(poisoned))
      unpoison(local.bytes);
    else
      clearStale(poisoned, frame->bytes.end);
    return false;
  }
  const Range faulty = isOutOfScope ? local.bytes : Range{poisoned, poisoned + 1};
  recentFrame = {&accessed, *frame};
  recentFault = {&accessed, faulty, *fault, local, frame->thread, header, *header};
  reportLocal(*fault, *header, local, frame->thread, poisoned, bad, accessed);
  return true;
}

std::optional<Address> callInFrameHolding(Address address) {
  const std::optional<FakeFrame> fake = fakeFrameAt(address);
  const std::optional<LiveFrame> frame =
      frameHolding(fake ? fake->sp : address, Unwinder::here(), 0);
  return frame ? std::optional(frame->pc - 1) : std::nullopt;
}

void forEachGapInFrames(Unwinder frames, FunctionRef<void(Range)> visit) {
  // Each gap costs the scan a system call, and a step from one stack to another is no frame.
  constexpr int mostFrames = 256;
  constexpr size_t largestFrame = mebibyte;
  for (int count = 0; hasShadow && count < mostFrames; ++count) {
    const Frame inner = frames.frame();
    if (frames.step() != Unwinder::Step::Moved)
      return;
    const LiveFrame frame{{inner.sp, frames.frame().sp}, inner.pc, 0};
    if (frame.bytes.empty() || frame.bytes.size() > largestFrame)
      continue;
    if (const Header *header = onlyHeaderIn(frame))
      forEachGapAfter(*header, frame.bytes.end, visit);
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
