// A finding, as facts for the tool to word. The fields are those of docs/records.md.
#pragma once

#include "runtime/event/array_count.h"
#include "runtime/event/event.h"
#include "runtime/finding/test_names.h"
#include "runtime/heap/block.h"
#include "runtime/protocol/fields.h"
#include "runtime/protocol/kinds.h"
#include "runtime/stack/modules.h"

#include <concepts>

namespace heapwarden {

using protocol::Access;
using protocol::Cause;
using protocol::Field;
using protocol::Kind;
using protocol::SeenBy;

struct Finding {
  struct Detail {
    Field field;
    /// Without data for a number.
    std::string_view text;
    int64_t number;
  };

  explicit Finding(Kind kind) : kind(kind) {}
  /// About one block, if there is one: its origin, size and length, and its release if it has been
  /// released.
  Finding(Kind kind, const Block &block);

  void add(Field field, std::integral auto number) {
    details[detailCount++] = {field, {}, static_cast<int64_t>(number)};
  }
  void add(Field field, std::string_view text) { details[detailCount++] = {field, text, 0}; }
  void add(Field field, protocol::Vocabulary auto word) { add(field, wordFor(word)); }

  Kind kind;
  Event *allocated = nullptr;
  Event *released = nullptr;
  Event *firstReleased = nullptr;
  Event *accessed = nullptr;
  /// Tells one local or global from another. It is not written.
  Address variable = 0;
  /// For a local, its function.
  Event *declared = nullptr;
  /// Where a stale pointer is kept: in a block from this allocation, or in this module.
  Event *holder = nullptr;
  Module *holderModule = nullptr;
  Module *module = nullptr;
  const Test *test = currentTest();
  /// The block whose chunk is drawn.
  const Block *drawn = nullptr;
  Detail details[14];
  unsigned detailCount = 0;
};

/// Writes the finding, or counts it if the same events have met in the same way before. Returns
/// its id. A directly started program prints a new finding at once, leaks aside.
uint32_t report(const Finding &finding);

/// Whether reporting it would only count it.
bool isKnown(const Finding &finding);
/// The id of the last new finding of this kind, or 0.
uint32_t lastFindingOf(Kind kind);

/// The id that the next new finding will have.
uint32_t nextFindingId();
/// Whether anything but lists of reachable blocks has been reported.
bool hasFindings();

/// Brings up to date what is known of the release sites in mismatches.
void updateReleaseSites();

void forgetFindingsAfterFork();

} // namespace heapwarden
