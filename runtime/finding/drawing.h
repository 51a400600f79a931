// Gathers what a drawing of a chunk shows.
#pragma once

#include "runtime/finding/log.h"
#include "runtime/heap/block.h"
#include "runtime/protocol/chunk_drawing.h"

namespace heapwarden {

/// Reports travel, and the program's data may be secret.
enum class UserData : bool { Hidden, Shown };

protocol::ChunkFacts chunkFactsOf(const Block &block, UserData userData);

/// Adds the field `chunk` to a finding's record.
void addChunk(LogRecord &record, const Block &block);

} // namespace heapwarden
