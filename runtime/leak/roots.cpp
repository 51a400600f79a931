#include "runtime/leak/roots.h"

#include "runtime/heap/mappings.h"
#include "runtime/heap/page_heap.h"
#include "runtime/heap/page_map.h"
#include "runtime/leak/extra_roots.h"
#include "runtime/os/pages.h"
#include "runtime/os/thread_descriptor.h"

namespace heapwarden {
namespace {

/// A larger inaccessible mapping is taken for a mere reservation of addresses.
constexpr size_t largestLockedAway = 64 * mebibyte;

bool isDevice(std::string_view name) {
  return name.starts_with("/dev/") && !name.starts_with("/dev/zero") &&
         !name.starts_with("/dev/shm/");
}

/// The kernel saves the vector registers after the general ones, and says how many bytes it used.
Range vectorRegistersOf(const ucontext_t &context) {
  constexpr size_t sizeFieldOffset = 468;
  constexpr size_t legacyBytes = 512;
  constexpr size_t mostBytes = 2688;
  const Address start = addressOf(context.uc_mcontext.fpregs);
  if (!start)
    return {};
  return {start, start + std::clamp<size_t>(*pointerTo<uint32_t>(start + sizeFieldOffset),
                                            legacyBytes, mostBytes)};
}

template <class T> Range bytesOf(const T &object) {
  return {addressOf(&object), addressOf(&object + 1)};
}

} // namespace

Roots::Roots(const LiveStack &own, const StoppedThreads &stopped) {
  stack_t ownSignalStack{};
  systemCall(SYS_sigaltstack, 0, &ownSignalStack);
  threads.push({own, threadPointer(), addressOf(ownSignalStack.ss_sp)});
  for (const StoppedThread &thread : stopped.others())
    if (thread.context)
      threads.push({LiveStack::ofInterrupted(*thread.context), thread.threadPointer,
                    addressOf(thread.context->uc_stack.ss_sp)});

  forEachMapping([this](const Mapping &mapping) { noteMapping(mapping); });
  for (const Thread &thread : threads)
    excludeDeadFrames(thread);
  if (stopped.complete() && !hasLostThreadsToFork)
    for (const KnownMapping &mapping : mappings)
      if (mapping.followsGuard && mapping.readable && !spanAt(mapping.pages.begin))
        excludeEndedThread(mapping.pages);
  for (const Range segment : heapSegments())
    excluded.push(segment);
  forEachMappedSpan([this](const Span &span) { excluded.push(span.pages); });
  // The list must not grow while the runtime's mappings, of which it is one, are being listed.
  size_t ownCount = 0;
  forEachOwnMapping([&](Range) { ++ownCount; });
  excluded.reserve(excluded.size() + ownCount + 1);
  forEachOwnMapping([this](Range pages) { excluded.push(pages); });
  std::ranges::sort(excluded, {}, &Range::begin);
}

void Roots::noteMapping(const Mapping &mapping) {
  const bool isFile = mapping.name.starts_with('/');
  // A program may fill a table and then protect it; only its written pages are looked at.
  const bool mayBeWritten = mapping.writable || (!mapping.shared && !mapping.executable &&
                                                 (!isFile || touched.isPrecise()));
  const bool canBeRead =
      mapping.readable || (touched.isPrecise() && mapping.pages.size() <= largestLockedAway);
  const bool isKernels = mapping.name.starts_with("[v");
  if (mapping.name == "[stack]")
    mainStack = mapping.pages;
  mappings.push({mapping.pages, mapping.readable, mapping.shared,
                 canBeRead && mayBeWritten && !isKernels && !isDevice(mapping.name),
                 !isFile && !mappings.empty() && !mappings.back().readable &&
                     mappings.back().pages.end == mapping.pages.begin});
}

/// A thread that is on a fiber has none that are known.
void Roots::excludeDeadFrames(const Thread &thread) {
  const Address sp = thread.stack.frame.frame().sp;
  const Range stack =
      mainStack.contains(sp) ? mainStack : ThreadDescriptor(thread.descriptor).stackBlock().bytes;
  if (stack.contains(sp))
    excluded.push({stack.begin, std::max(stack.begin, thread.stack.lowestUsed())});
}

/// glibc keeps an ended thread's stack for the next thread.
void Roots::excludeEndedThread(Range pages) {
  Address found = 0;
  touched.forEachPart(pages, false, [&](Range page) {
    for (Address at = page.begin; !found && at < page.end; at += ThreadDescriptor::alignment)
      found = ThreadDescriptor(at).isOne() ? at : 0;
  });
  // A thread that is being created is known only to the registers of its creator.
  const auto uses = [&](const Thread &thread) {
    const auto &registers = thread.stack.frame.registers;
    return thread.descriptor == found ||
           (&thread != threads.begin() &&
            std::ranges::find(registers, found) != std::end(registers));
  };
  if (!found || std::ranges::any_of(threads, uses))
    return;
  const ThreadDescriptor descriptor(found);
  const auto [bytes, guardBytes] = descriptor.stackBlock();
  if (!guardBytes || bytes.begin + guardBytes != pages.begin)
    return;
  const bool keepsResult = descriptor.awaitsJoin();
  excluded.push({bytes.begin, keepsResult ? found : bytes.end});
  cachedTlsTables.push(descriptor.tlsTable());
}

void Roots::visitRegisters(Visit visit) const {
  for (const Thread &thread : threads) {
    visit(bytesOf(thread.signalStack));
    if (thread.stack.mainHasReturned)
      continue;
    visit(bytesOf(thread.stack.frame.registers));
    if (thread.stack.context)
      visit(vectorRegistersOf(*thread.stack.context));
  }
}

void Roots::visitWritten(const KnownMapping &mapping, Range bytes, Visit visit) const {
  if (bytes.empty() || !mapping.mayHoldRoots)
    return;
  if (mapping.readable)
    return touched.forEachPart(bytes, mapping.shared, visit);
  touched.forEachPart(bytes, mapping.shared, [&](Range part) {
    const Range page{roundDown(part.begin, pageSize), roundUp(part.end, pageSize)};
    if (protectPages(page, PROT_READ)) {
      visit(part);
      protectPages(page, PROT_NONE);
    }
  });
}

void Roots::visit(Visit visit) const {
  visitRegisters(visit);
  for (const Range bytes : extraRoots)
    visitLargeBlock(bytes, visit);
  const Range *gap = excluded.begin();
  for (const KnownMapping &mapping : mappings) {
    for (Address at = mapping.pages.begin; at < mapping.pages.end;) {
      while (gap != excluded.end() && gap->end <= at)
        ++gap;
      const bool hasGap = gap != excluded.end() && gap->begin < mapping.pages.end;
      visitWritten(mapping, {at, hasGap ? gap->begin : mapping.pages.end}, visit);
      at = hasGap ? gap->end : mapping.pages.end;
    }
  }
}

void Roots::visitLargeBlock(Range bytes, Visit visit) const {
  constexpr size_t worthAsking = 256 * kibibyte;
  const auto endsBefore = [&](const KnownMapping &mapping) {
    return mapping.pages.end <= bytes.begin;
  };
  for (const KnownMapping *mapping = std::ranges::partition_point(mappings, endsBefore);
       mapping != mappings.end() && mapping->pages.begin < bytes.end; ++mapping) {
    const Range part{std::max(bytes.begin, mapping->pages.begin),
                     std::min(bytes.end, mapping->pages.end)};
    if (mapping->readable && part.size() < worthAsking)
      visit(part);
    else
      visitWritten(*mapping, part, visit);
  }
}

} // namespace heapwarden
