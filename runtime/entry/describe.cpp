// Seeing the heap: verifying it, listing it, and describing an address.
#include "runtime/check/verify.h"
#include "runtime/finding/drawing.h"
#include "runtime/finding/event_records.h"
#include "runtime/finding/explain.h"
#include "runtime/finding/finding.h"
#include "runtime/finding/log.h"
#include "runtime/finding/region.h"
#include "runtime/heap/walk.h"
#include "runtime/include/heapwarden/heapwarden.h"
#include "runtime/platform/linux/stopped_threads.h"
#include "runtime/platform/lock.h"

#include <unistd.h>

using namespace heapwarden;

namespace {

const char *placeOf(const Block &block) {
  switch (block.span->kind) {
  case SpanKind::Mapped:
    return "its own mapping";
  case SpanKind::Fenced:
    return "its own mapping, with guard pages";
  default:
    return "the heap";
  }
}

/// Such as "new Widget[3] at pool.cpp:12".
void describeOrigin(const Block &block, Text &text) {
  const Event &origin = eventWithId(block.record[Record::origin]);
  const char *form = nameOf(origin.action.form());
  if (const std::optional<ArrayShape> shape = arrayShapeOf(block))
    text.format("new %s[%zu]", origin.typeText, shape->elements);
  else if (origin.isNewExpression() && origin.typeText)
    text.format("new %s", origin.typeText);
  else
    text.append(form ? form : "an unknown call");
  if (origin.siteText)
    text.format(" at %s", origin.siteText);
}

void describeBlock(const Block &block, Address address, Text &text) {
  text.format("at offset %ld of a %s block of %zu bytes in %s,\nmade by ",
              static_cast<long>(address - block.user), block.record.inUse() ? "live" : "released",
              block.size, placeOf(block));
  describeOrigin(block, text);
  text.append("\n");
  drawChunk(chunkFactsOf(block, UserData::Shown), text);
}

/// Only the tool can put names and lines to them.
void printStacks(const Block &block) {
  const Locked locked(Lock::Findings);
  const Finding facts(Kind::UseAfterFree, block);
  logEvent(*facts.allocated);
  if (facts.released)
    logEvent(*facts.released);
  LogRecord record(RecordType::Description);
  record.add(Field::Allocated, facts.allocated->id);
  if (facts.released)
    record.add(Field::Released, facts.released->id);
  record.commit();
  explainRequest("--description");
}

void describeRegion(Address address, Text &text) {
  const Region region = regionOf(address);
  if (region.module)
    text.format("in the %s of %s\n", wordFor(region.kind), region.module->path);
  else if (region.thread)
    text.format("in the stack of thread %d%s\n", region.thread,
                region.thread == getpid() ? " (main)" : "");
  else if (region.kind == protocol::Region::Heap)
    text.append("in the heap, in no block\n");
  else
    text.append(region.kind == protocol::Region::Mapping ? "in a mapping of the program's own\n"
                                                         : "not mapped\n");
}

} // namespace

size_t heapwarden_verify() {
  const StoppedThreads stopped;
  const bool isSound = heapStructureIsSound();
  if (!isSound)
    warn("the allocator's own structures are damaged");
  return inspectAllChunks() + !isSound;
}

void heapwarden_describe(const void *pointer) {
  const Address address = addressOf(pointer);
  Text text;
  text.format("%#lx is ", address);
  const Block block = blockAt(address);
  if (block)
    describeBlock(block, address, text);
  else
    describeRegion(address, text);
  writeAll(STDERR_FILENO, text.view());
  // A debugger may have stopped the thread inside the runtime.
  if (block.state() == State::Released && !holdsLock())
    printStacks(block);
}

void heapwarden_print_chunks() {
  Text text;
  {
    const Locked mappings(Lock::Mappings);
    const Locked pages(Lock::Pages);
    forEachSpan([&](Span &span) {
      if (span.kind == SpanKind::Free)
        text.format("%#14lx %10zu free\n", span.pages.begin, span.pages.size());
      for (size_t index = 0; index < span.slotCount; ++index) {
        const Block block(span, index);
        if (!block)
          continue;
        text.format("%#14lx %10zu %-8s %zu bytes by ", block.chunk().start(), block.chunk().bytes(),
                    block.record.inUse() ? "in use" : "released", block.size);
        describeOrigin(block, text);
        text.append("\n");
      }
    });
  }
  writeAll(STDERR_FILENO, "         chunk      bytes state    block\n");
  writeAll(STDERR_FILENO, text.view());
}
