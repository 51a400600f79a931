#include "runtime/heap/program_memory.h"

#include "runtime/heap/locals/fake_stack.h"
#include "runtime/heap/mappings.h"
#include "runtime/heap/page_heap.h"
#include "runtime/heap/shadow.h"
#include "runtime/platform/linux/pages.h"
#include "runtime/platform/lock.h"

namespace heapwarden {
namespace {

/// A larger inaccessible mapping is taken for a mere reservation of addresses.
constexpr size_t largestLockedAway = 64 * mebibyte;

bool isDevice(std::string_view name) {
  return name.starts_with("/dev/") && !name.starts_with("/dev/zero") &&
         !name.starts_with("/dev/shm/");
}

/// A guard region does not show among the mappings.
void visitReadable(Range bytes, ProgramMemory::Visit visit) {
  for (Address page = roundUp(bytes.begin, pageSize); page + pageSize <= bytes.end;
       page += pageSize)
    if (!canPeek(page)) {
      visit({bytes.begin, page});
      bytes.begin = page + pageSize;
    }
  visit(bytes);
}

} // namespace

ProgramMemory::ProgramMemory(OtherThreads others) : others(others) {
  // Without /proc the mappings are found by making others, which would be in a running thread's
  // way.
  if (others == OtherThreads::Stopped || touched.isPrecise())
    forEachMapping([this](const Mapping &mapping) { note(mapping); });
  excludeHeapAndRuntime();
}

void ProgramMemory::excludeHeapAndRuntime() {
  const Locked mappingsLocked(Lock::Mappings);
  const Locked pagesLocked(Lock::Pages);
  for (const Range segment : heapSegments())
    exclude(segment);
  forEachMappedSpan([this](const Span &span) { exclude(span.pages); });
  // The list must not grow while the runtime's mappings, of which it is one, are being listed.
  constexpr size_t spare = 16;
  size_t ownCount = 0;
  forEachOwnMapping([&](Range) { ++ownCount; });
  const size_t room = excluded.size() + ownCount + spare;
  if (excluded.reserve(room))
    forEachOwnMapping([&](Range pages) {
      if (excluded.size() < room)
        exclude(pages);
    });
}

void ProgramMemory::note(const Mapping &mapping) {
  if (isReservedShadow(mapping.pages.begin))
    return;
  const bool isFile = mapping.name.starts_with('/');
  // A program may fill a table and then protect it; only its written pages are looked at. A sweep
  // may miss pointers, and passes over such tables and over shared files.
  const bool mayBeWritten = others == OtherThreads::Running
                                ? mapping.writable && !(isFile && mapping.shared)
                                : mapping.writable || (!mapping.shared && !mapping.executable &&
                                                       (!isFile || touched.isPrecise()));
  const bool canBeRead =
      mapping.readable || (others == OtherThreads::Stopped && touched.isPrecise() &&
                           mapping.pages.size() <= largestLockedAway);
  const bool isKernels = mapping.name.starts_with("[v");
  if (mapping.name == "[stack]")
    mainStackPages = mapping.pages;
  known.push({mapping.pages, mapping.readable, mapping.shared, isFile,
              canBeRead && mayBeWritten && !isKernels && !isDevice(mapping.name)});
}

void ProgramMemory::visitWritten(const KnownMapping &mapping, Range bytes, Visit visit) const {
  if (bytes.empty() || !mapping.mayHoldPointers)
    return;
  if (others == OtherThreads::Running && !mapping.isFile)
    return forEachResidentPart(bytes, visit);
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

void ProgramMemory::visit(Visit visit) const {
  std::ranges::sort(excluded, {}, &Range::begin);
  const Range *gap = excluded.begin();
  for (const KnownMapping &mapping : known) {
    for (Address at = mapping.pages.begin; at < mapping.pages.end;) {
      while (gap != excluded.end() && gap->end <= at)
        ++gap;
      const bool hasGap = gap != excluded.end() && gap->begin < mapping.pages.end;
      visitWritten(mapping, {at, hasGap ? gap->begin : mapping.pages.end}, visit);
      at = hasGap ? gap->end : mapping.pages.end;
    }
  }
  forEachFakeLocal([&](Range local, Address sp) {
    if (std::ranges::none_of(deadStacks, [sp](Range dead) { return dead.contains(sp); }))
      visit(local);
  });
}

void ProgramMemory::visitDormantPages(Visit visit) const {
  for (const KnownMapping &mapping : known)
    if (mapping.shared && mapping.readable && mapping.mayHoldPointers)
      forEachPageWithContents(mapping.pages, visit);
}

void ProgramMemory::visitLargeBlock(Range bytes, Visit visit) const {
  constexpr size_t worthAsking = 32 * kibibyte;
  const auto endsBefore = [&](const KnownMapping &mapping) {
    return mapping.pages.end <= bytes.begin;
  };
  for (const KnownMapping *mapping = std::ranges::partition_point(known, endsBefore);
       mapping != known.end() && mapping->pages.begin < bytes.end; ++mapping) {
    const Range part{std::max(bytes.begin, mapping->pages.begin),
                     std::min(bytes.end, mapping->pages.end)};
    if (others == OtherThreads::Running && part.size() < worthAsking)
      visit(part);
    else if (mapping->readable && part.size() < worthAsking)
      visitReadable(part, visit);
    else
      visitWritten(*mapping, part, visit);
  }
}

} // namespace heapwarden
