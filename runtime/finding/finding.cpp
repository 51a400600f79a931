#include "runtime/finding/finding.h"

#include "runtime/finding/ancestors.h"
#include "runtime/finding/drawing.h"
#include "runtime/finding/event_records.h"
#include "runtime/finding/explain.h"
#include "runtime/finding/log.h"
#include "runtime/platform/linux/system_call.h"
#include "runtime/platform/lock.h"
#include "runtime/platform/options.h"

#include <cstdlib>

/// Defined if the program is linked with libFuzzer.
extern "C" [[gnu::weak, gnu::visibility("default")]] void LLVMFuzzerRunDriver();

/// For a debugger to break on. The store keeps its calls from being optimised away.
extern "C" [[gnu::noinline, gnu::visibility("default")]] void
heapwarden_on_finding(const char *kind) {
  [[maybe_unused]] const char *volatile kept = kind;
}

namespace heapwarden {
namespace {

constexpr unsigned bucketBits = 12;
/// Printing starts a process, so later findings wait for the end.
constexpr uint32_t mostPrintedAtOnce = 20;

struct Known {
  Kind kind;
  const Event *allocated;
  const Event *released;
  const Event *accessed;
  Address variable;
  const char *test;
  uint32_t id;
  /// The index, plus one, of the next in its bucket.
  uint32_t next;
  uint64_t count;
  size_t countPlace;
  size_t alsoMatchesPlace;
};

constinit LastingVector<Known> known;
constinit uint32_t buckets[size_t{1} << bucketBits] = {};
constinit uint32_t lastId = 0;
constinit bool anyFault = false;

uint32_t &bucketOf(const Finding &finding) {
  const Address key = addressOf(finding.allocated) + 3 * addressOf(finding.released) +
                      5 * addressOf(finding.accessed) + 7 * addressOf(nameOf(finding.test)) +
                      finding.variable;
  return buckets[hashSlot(key, bucketBits)];
}

Known *findKnown(const Finding &finding) {
  for (uint32_t link = bucketOf(finding); link; link = known[link - 1].next) {
    Known &entry = known[link - 1];
    if (entry.kind == finding.kind && entry.allocated == finding.allocated &&
        entry.released == finding.released && entry.accessed == finding.accessed &&
        entry.variable == finding.variable && entry.test == nameOf(finding.test))
      return &entry;
  }
  return nullptr;
}

Known write(const Finding &finding) {
  const std::pair<Field, Event *> events[] = {
      {Field::Allocated, finding.allocated},
      {Field::Released, finding.released},
      {Field::FirstReleased, finding.firstReleased},
      {Field::Accessed, finding.accessed},
      {Field::Declared, finding.declared},
      {Field::Holder, finding.holder},
      {Field::Landmark, finding.test ? finding.test->landmark : nullptr}};
  for (const auto &[role, event] : events)
    if (event)
      logEvent(*event);
  const std::pair<Field, Module *> modules[] = {{Field::Module, finding.module},
                                                {Field::HolderModule, finding.holderModule}};
  for (const auto &[role, module] : modules)
    if (module)
      logModule(*module);

  Known entry{finding.kind,
              finding.allocated,
              finding.released,
              finding.accessed,
              finding.variable,
              nameOf(finding.test),
              ++lastId,
              0,
              1,
              0,
              0};
  LogRecord record(RecordType::Finding);
  record.add(Field::Id, entry.id);
  record.add(Field::Kind, wordFor(finding.kind));
  const size_t countPlace = record.addChangeable(Field::Count, "1");
  const bool isMismatch = finding.kind == Kind::MismatchedDealloc;
  const size_t alsoMatchesPlace =
      isMismatch ? record.addChangeable(Field::SiteAlsoMatches, "false") : 0;
  for (const auto &[role, event] : events)
    if (event)
      record.add(role, event->id);
  for (const auto &[role, module] : modules)
    if (module)
      record.add(role, module->id);
  for (const Finding::Detail &detail : std::span(finding.details, finding.detailCount)) {
    if (detail.text.data())
      record.add(detail.field, detail.text);
    else
      record.add(detail.field, detail.number);
  }
  if (entry.test)
    record.add(Field::Test, entry.test);
  if (finding.drawn)
    addChunk(record, *finding.drawn);
  if (const std::optional<size_t> place = record.commit()) {
    entry.countPlace = *place + countPlace;
    entry.alsoMatchesPlace = isMismatch ? *place + alsoMatchesPlace : 0;
  }
  return entry;
}

} // namespace

Finding::Finding(Kind kind, const Block &block) : kind(kind) {
  if (!block)
    return;
  allocated = &eventWithId(block.record[Record::origin]);
  if (block.state() == State::Released)
    (kind == Kind::DoubleFree ? firstReleased : released) =
        &eventWithId(block.record[Record::release]);
  add(Field::Blocks, 1);
  add(Field::Bytes, block.size);
  if (const std::optional<ArrayShape> shape = arrayShapeOf(block)) {
    add(Field::Elements, shape->elements);
    add(Field::ArrayCountBytes, shape->countBytes);
  }
}

uint32_t report(const Finding &finding) {
  const ErrnoKeeper keeper;
  const bool isFromScan = finding.kind >= Kind::Leak;
  uint32_t id = 0;
  {
    const Locked locked(Lock::Findings);
    if (Known *entry = isFromScan ? nullptr : findKnown(finding)) {
      if (entry->countPlace)
        overwriteInLog(entry->countPlace, "%lu", ++entry->count);
      return entry->id;
    }
    if (lastId == 0 && isUnderGate())
      logAncestors();
    anyFault |= finding.kind != Kind::Reachable;
    Known entry = write(finding);
    id = entry.id;
    entry.next = bucketOf(finding);
    if (!isFromScan && known.push(entry))
      bucketOf(finding) = known.size();
  }
  const bool printsNow = !isUnderGate() && known.size() <= mostPrintedAtOnce;
  // libFuzzer saves an input only if the process dies of it.
  const bool stops = options.stopAtFirst || LLVMFuzzerRunDriver != nullptr;
  const bool fails = !isFromScan && (printsNow || stops) && explainFindingsFrom(id);
  if (finding.kind != Kind::Reachable)
    heapwarden_on_finding(wordFor(finding.kind));
  if (fails && stops)
    abort();
  return id;
}

bool isKnown(const Finding &finding) {
  const Locked locked(Lock::Findings);
  return findKnown(finding) != nullptr;
}

uint32_t lastFindingOf(Kind kind) {
  const Locked locked(Lock::Findings);
  for (size_t index = known.size(); index--;)
    if (known[index].kind == kind)
      return known[index].id;
  return 0;
}

uint32_t nextFindingId() { return lastId + 1; }
bool hasFindings() { return anyFault; }

void updateReleaseSites() {
  const Locked locked(Lock::Findings);
  for (const Known &entry : known)
    if (entry.alsoMatchesPlace && siteHasMatched(*entry.released))
      overwriteInLog(entry.alsoMatchesPlace, "true");
}

void forgetFindingsAfterFork() {
  if (!known.empty())
    std::ranges::fill(buckets, 0);
  known.clear();
  lastId = 0;
  anyFault = false;
}

} // namespace heapwarden
