// The facts of one chunk, and their drawing. The tool draws them for a report, and the runtime for
// heapwarden_describe.
#pragma once

#include "runtime/protocol/vocabulary.h"

#include <cinttypes>
#include <cstdio>

namespace heapwarden::protocol {

/// In the order of their addresses.
#define HEAPWARDEN_CHUNK_PARTS(ROW)                                                                \
  ROW(TopCookie, "top cookie")                                                                     \
  ROW(DebugHeader, "debug header")                                                                 \
  ROW(FrontGuard, "front guard")                                                                   \
  ROW(ArrayCount, "array count")                                                                   \
  ROW(UserData, "user data")                                                                       \
  ROW(GuardBytes, "guard bytes")                                                                   \
  ROW(BottomCookie, "bottom cookie")                                                               \
  ROW(GuardPage, "guard page")
HEAPWARDEN_VOCABULARY(ChunkPart, HEAPWARDEN_CHUNK_PARTS)

struct PartFacts {
  static constexpr size_t mostShown = 20;

  /// From the start of the user's block.
  int64_t offset = 0;
  /// 0 if the chunk lacks this part.
  uint64_t bytes = 0;
  /// A sample of its contents, which starts `skipped` bytes in.
  uint64_t skipped = 0;
  size_t shownCount = 0;
  uint8_t shown[mostShown] = {};
  /// Bit N is set if `shown[N]` is damaged.
  uint32_t damaged = 0;
};

struct ChunkFacts {
  uint64_t bytes = 0, blockBytes = 0;
  bool inUse = false;
  /// The call that the allocator served.
  std::string_view form;
  PartFacts parts[std::size(wordsOfChunkPart)];
};

/// Draws a chunk part by part, with marks under its damaged bytes. `out` has `append(string_view)`.
template <class Out> void drawChunk(const ChunkFacts &chunk, Out &out) {
  const auto print = [&](const char *pattern, auto... values) {
    char piece[96];
    snprintf(piece, sizeof piece, pattern, values...);
    out.append(std::string_view(piece));
  };
  constexpr int contentsColumn = 33;
  out.append(" offset | field         |  bytes | contents\n");
  for (const PartFacts &facts : chunk.parts) {
    if (facts.bytes == 0)
      continue;
    const auto part = static_cast<ChunkPart>(&facts - chunk.parts);
    const char *skip = facts.skipped ? " .." : "";
    print("%+7" PRId64 " | %-13s |%7" PRIu64 " |%s", facts.offset, wordFor(part), facts.bytes,
          skip);
    for (const uint8_t byte : std::span(facts.shown, facts.shownCount))
      print(" %02x", byte);
    if (facts.shownCount && facts.skipped + facts.shownCount < facts.bytes)
      out.append(" ..");
    const char *gap = facts.shownCount ? "  " : " ";
    if (facts.damaged) {
      print("\n%*s", contentsColumn + (facts.skipped ? 3 : 0), "");
      for (uint32_t marks = facts.damaged; marks; marks >>= 1)
        out.append(marks & 1 ? " ^^" : "   ");
    } else if (part == ChunkPart::TopCookie) {
      print("%s%" PRIu64 " bytes, %s", gap, chunk.bytes, chunk.inUse ? "in use" : "released");
    } else if (part == ChunkPart::DebugHeader && chunk.inUse) {
      print("%sstack, form %.*s, size %" PRIu64, gap, static_cast<int>(chunk.form.size()),
            chunk.form.data(), chunk.blockBytes);
    }
    out.append("\n");
  }
}

} // namespace heapwarden::protocol
