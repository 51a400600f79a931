#include "runtime/leak/roots.h"

#include "runtime/heap/mappings.h"
#include "runtime/heap/page_heap.h"
#include "runtime/leak/extra_roots.h"

namespace heapwarden {
namespace {

/// The start of a thread descriptor, as the x86-64 TLS ABI and the stack protector fix it.
struct DescriptorHead {
  Address self;
  Address tlsTable;
  Address selfAgain;
  Address unused[2];
  Address stackProtector;
};
constexpr size_t descriptorAlignment = 64;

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

Roots::Roots(const LiveStack &own, const StoppedThreads &stopped)
    : knowsAllThreads(stopped.complete()) {
  threads.push({own, threadPointer()});
  for (const StoppedThread &thread : stopped.others())
    if (thread.context)
      threads.push({LiveStack::ofInterrupted(*thread.context), thread.threadPointer});

  forEachMapping([this](const Mapping &mapping) { noteMapping(mapping); });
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
  // A program may fill a table and then make it read-only; only its written pages are looked at.
  const bool mayBeWritten = mapping.writable || (!mapping.shared && !mapping.executable &&
                                                 (!isFile || touched.isPrecise()));
  const bool isKernels = mapping.name.starts_with("[v");
  mappings.push({mapping.pages, mapping.readable, mapping.shared,
                 mapping.readable && mayBeWritten && !isKernels && !isDevice(mapping.name),
                 mapping.name == "[stack]",
                 !isFile && !mappings.empty() && !mappings.back().readable &&
                     mappings.back().pages.end == mapping.pages.begin});
}

void Roots::visitRegisters(const Visitor &visitor) const {
  for (const Thread &thread : threads) {
    if (thread.stack.mainHasReturned)
      continue;
    visitor.references(bytesOf(thread.stack.frame.registers));
    if (thread.stack.context)
      visitor.references(vectorRegistersOf(*thread.stack.context));
  }
}

/// glibc puts a thread's descriptor at the top of its stack, above its thread-local variables.
Address Roots::findDescriptor(Range piece) const {
  const Address protector = pointerTo<DescriptorHead>(threadPointer())->stackProtector;
  Address found = 0;
  touched.forEachPart(piece, false, [&](Range page) {
    for (Address at = page.begin; !found && at < page.end; at += descriptorAlignment) {
      const auto *head = pointerTo<DescriptorHead>(at);
      if (head->self == at && head->selfAgain == at && head->stackProtector == protector)
        found = at;
    }
  });
  return found;
}

Address Roots::firstLiveByte(const KnownMapping &mapping, Range piece,
                             const Visitor &visitor) const {
  const bool mayBeThreadStack = mapping.followsGuard && piece.begin == mapping.pages.begin;
  const Address descriptor = mayBeThreadStack ? findDescriptor(piece) : 0;
  if (!descriptor && !mapping.isMainStack)
    return piece.begin;
  const Range stack{piece.begin, descriptor ? descriptor : piece.end};
  bool isReferenced = !knowsAllThreads;
  for (const Thread &thread : threads) {
    const bool runsHere = stack.contains(thread.stack.frame.frame().sp);
    if (runsHere && (mapping.isMainStack || thread.descriptor == descriptor))
      return std::max(piece.begin, thread.stack.lowestUsed());
    // Its thread is on a fiber, or is being created or joined by this one.
    const auto &registers = thread.stack.frame.registers;
    isReferenced |= thread.descriptor == descriptor ||
                    (&thread != threads.begin() &&
                     std::ranges::find(registers, descriptor) != std::end(registers));
  }
  if (mapping.isMainStack || isReferenced)
    return piece.begin;
  visitor.cachedTlsTable(pointerTo<DescriptorHead>(descriptor)->tlsTable);
  return roundUp(descriptor + sizeof(DescriptorHead), pageSize);
}

void Roots::visitPiece(const KnownMapping &mapping, Range piece, const Visitor &visitor) const {
  if (piece.empty())
    return;
  piece.begin = firstLiveByte(mapping, piece, visitor);
  touched.forEachPart(piece, mapping.shared, visitor.references);
}

void Roots::visit(const Visitor &visitor) const {
  visitRegisters(visitor);
  for (const Range bytes : extraRoots)
    visitLargeBlock(bytes, visitor.references);
  const Range *gap = excluded.begin();
  for (const KnownMapping &mapping : mappings) {
    if (!mapping.mayHoldRoots)
      continue;
    for (Address at = mapping.pages.begin; at < mapping.pages.end;) {
      while (gap != excluded.end() && gap->end <= at)
        ++gap;
      const bool hasGap = gap != excluded.end() && gap->begin < mapping.pages.end;
      visitPiece(mapping, {at, hasGap ? gap->begin : mapping.pages.end}, visitor);
      at = hasGap ? gap->end : mapping.pages.end;
    }
  }
}

void Roots::visitLargeBlock(Range bytes, FunctionRef<void(Range)> visit) const {
  constexpr size_t worthAsking = 256 * kibibyte;
  const auto endsBefore = [&](const KnownMapping &mapping) {
    return mapping.pages.end <= bytes.begin;
  };
  for (const KnownMapping *mapping = std::ranges::partition_point(mappings, endsBefore);
       mapping != mappings.end() && mapping->pages.begin < bytes.end; ++mapping) {
    const Range part{std::max(bytes.begin, mapping->pages.begin),
                     std::min(bytes.end, mapping->pages.end)};
    if (!mapping->readable)
      continue;
    if (part.size() >= worthAsking)
      touched.forEachPart(part, mapping->shared, visit);
    else
      visit(part);
  }
}

} // namespace heapwarden
