#include "runtime/check/release/last_holders.h"

#include "runtime/check/epoch.h"
#include "runtime/finding/event_records.h"
#include "runtime/finding/log.h"
#include "runtime/platform/lock.h"
#include "runtime/platform/processor.h"

#include <atomic>
#include <cstring>
#include <utility>

namespace heapwarden {
namespace {

constexpr size_t mostBytesSearched = 512;
constexpr unsigned noteBits = 10;
constexpr size_t mostNotes = size_t{1} << noteBits;

struct Note {
  /// The held block's address, inverted so that the leak scan does not take it for a reference.
  Address inverted = 0;
  uint32_t origin = 0;
  uint32_t holderOrigin = 0;
  uint32_t release = 0;
  uint16_t offset = 0;
  uint16_t holderBytes = 0;
  /// Several blocks of one kind pointed to it, as parts do to their owner.
  bool isShared = false;
  /// The number of the note before it with the same hash.
  size_t previous = 0;
};

/// A ring of the latest notes, numbered from 1, so that which are kept does not depend on
/// addresses. They belong to whoever sets `isBusy`, and nobody waits for that.
constinit Note notes[mostNotes] = {};
constinit size_t latestWithHash[mostNotes] = {};
constinit size_t noteCount = 0;
constinit std::atomic_flag isBusy;

/// Takes the note about a block out of the ring. Without one, the result is empty.
Note takeNote(Address held, uint32_t origin) {
  for (size_t number = latestWithHash[hashSlot(held, noteBits)];
       number && noteCount - number < mostNotes;) {
    Note &note = notes[number % mostNotes];
    if (note.inverted == ~held && note.origin == origin)
      return std::exchange(note, {.previous = note.previous});
    number = note.previous;
  }
  return {};
}

void addNote(Note note) {
  note.previous = std::exchange(latestWithHash[hashSlot(~note.inverted, noteBits)], ++noteCount);
  notes[noteCount % mostNotes] = note;
}

[[gnu::noinline]] void searchHolder(const Block &holder, const Event &release) {
  const uint32_t holderOrigin = holder.record[Record::origin];
  const auto size = static_cast<uint16_t>(std::min(holder.size, mostBytesSearched));
  for (uint16_t offset = 0; offset + sizeof(Address) <= size; offset += sizeof(Address)) {
    Address word = 0;
    memcpy(&word, pointerTo(holder.user + offset), sizeof word);
    const Block held = blockAt(word);
    if (!held || held.user != word || held.state() != State::Live)
      continue;
    const uint32_t origin = held.record[Record::origin];
    const Note last = takeNote(word, origin);
    const bool isShared = last.isShared || (offset == last.offset && size == last.holderBytes);
    addNote({~word, origin, holderOrigin, release.id, offset, size, isShared});
  }
}

} // namespace

void noteHeldBlocks(const Block &holder, const Event &release) {
  if (isBusy.test_and_set(std::memory_order_acquire))
    return;
  searchHolder(holder, release);
  scrubDeadFrames();
  isBusy.clear(std::memory_order_release);
}

void logLastHolders() {
  if (isBusy.test_and_set(std::memory_order_acquire))
    return;
  const Locked locked(Lock::Findings);
  for (Note &note : notes) {
    if (!note.inverted || note.isShared)
      continue;
    const Record now = blockAt(~note.inverted).record;
    const bool isLive = now[Record::state] == State::Live && now[Record::origin] == note.origin;
    if (isLive && now[Record::epoch] != leakedEpoch)
      continue;
    logEvent(eventWithId(note.release));
    logEvent(eventWithId(note.holderOrigin));
    LogRecord record(RecordType::Held);
    record.add(Field::Released, note.release);
    record.add(Field::Holder, note.holderOrigin);
    record.add(Field::HolderOffset, note.offset);
    if (isLive)
      record.add(Field::Allocated, note.origin);
    if (eventWithId(note.origin).call->id < eventWithId(note.holderOrigin).call->id)
      record.addRaw(Field::Older, "true");
    record.commit();
    note.inverted = 0;
  }
  isBusy.clear(std::memory_order_release);
}

} // namespace heapwarden
