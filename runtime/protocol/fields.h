// The records that the runtime writes and the tool reads. docs/records.md explains each field.
#pragma once

#include "runtime/protocol/vocabulary.h"

namespace heapwarden::protocol {

/// The value of the field `record`.
#define HEAPWARDEN_RECORD_TYPES(ROW)                                                               \
  ROW(Process, "process")                                                                          \
  ROW(Module, "module")                                                                            \
  ROW(Event, "event")                                                                              \
  ROW(Finding, "finding")                                                                          \
  ROW(Spawn, "spawn")                                                                              \
  ROW(Ancestor, "ancestor")                                                                        \
  ROW(Held, "held")                                                                                \
  ROW(Sample, "sample")                                                                            \
  ROW(Holders, "holders")                                                                          \
  ROW(Description, "description")                                                                  \
  ROW(Crash, "crash")
HEAPWARDEN_VOCABULARY(RecordType, HEAPWARDEN_RECORD_TYPES)

/// Why a sample of the profile was taken.
#define HEAPWARDEN_SAMPLE_REASONS(ROW)                                                             \
  ROW(Due, "due")                                                                                  \
  ROW(Signal, "signal")                                                                            \
  ROW(End, "end")
HEAPWARDEN_VOCABULARY(SampleReason, HEAPWARDEN_SAMPLE_REASONS)

/// The fields of all records.
#define HEAPWARDEN_FIELDS(ROW)                                                                     \
  ROW(Record, "record")                                                                            \
  ROW(Id, "id")                                                                                    \
  ROW(Format, "format")                                                                            \
  ROW(State, "state")                                                                              \
  ROW(LostChildren, "lost_children")                                                               \
  ROW(Allocator, "allocator")                                                                      \
  ROW(Threads, "threads")                                                                          \
  ROW(LeakScan, "leak_scan")                                                                       \
  ROW(Forked, "forked")                                                                            \
  ROW(Failed, "failed")                                                                            \
  ROW(IgnoredOptions, "ignored_options")                                                           \
  ROW(SuppressionsFile, "suppressions_file")                                                       \
  ROW(Unloaded, "unloaded")                                                                        \
  ROW(Pid, "pid")                                                                                  \
  ROW(Command, "command")                                                                          \
  ROW(Cwd, "cwd")                                                                                  \
  ROW(DefaultSuppressions, "default_suppressions")                                                 \
  ROW(Path, "path")                                                                                \
  ROW(BuildId, "build_id")                                                                         \
  ROW(Frames, "frames")                                                                            \
  ROW(Cut, "cut")                                                                                  \
  ROW(Form, "form")                                                                                \
  ROW(Site, "site")                                                                                \
  ROW(System, "system")                                                                            \
  ROW(Type, "type")                                                                                \
  ROW(TypeSize, "type_size")                                                                       \
  ROW(HasDestructor, "has_destructor")                                                             \
  ROW(Started, "started")                                                                          \
  ROW(Test, "test")                                                                                \
  ROW(Landmark, "landmark")                                                                        \
  ROW(Kind, "kind")                                                                                \
  ROW(Count, "count")                                                                              \
  ROW(Blocks, "blocks")                                                                            \
  ROW(Bytes, "bytes")                                                                              \
  ROW(Allocated, "allocated")                                                                      \
  ROW(Released, "released")                                                                        \
  ROW(FirstReleased, "first_released")                                                             \
  ROW(Accessed, "accessed")                                                                        \
  ROW(Elements, "elements")                                                                        \
  ROW(ArrayCountBytes, "array_count_bytes")                                                        \
  ROW(DestructorsSkipped, "destructors_skipped")                                                   \
  ROW(SiteAlsoMatches, "site_also_matches")                                                        \
  ROW(Offset, "offset")                                                                            \
  ROW(Cause, "cause")                                                                              \
  ROW(ReleasedSize, "released_size")                                                               \
  ROW(Alignment, "alignment")                                                                      \
  ROW(ReleasedAlignment, "released_alignment")                                                     \
  ROW(Region, "region")                                                                            \
  ROW(Thread, "thread")                                                                            \
  ROW(Module, "module")                                                                            \
  ROW(Declared, "declared")                                                                        \
  ROW(Variable, "variable")                                                                        \
  ROW(VariableFile, "variable_file")                                                               \
  ROW(VariableLine, "variable_line")                                                               \
  ROW(Access, "access")                                                                            \
  ROW(AccessSize, "access_size")                                                                   \
  ROW(SourceOffset, "source_offset")                                                               \
  ROW(Index, "index")                                                                              \
  ROW(IndexLimit, "index_limit")                                                                   \
  ROW(SeenBy, "seen_by")                                                                           \
  ROW(Watch, "watch")                                                                              \
  ROW(Chunk, "chunk")                                                                              \
  ROW(ChunkBytes, "chunk_bytes")                                                                   \
  ROW(InUse, "in_use")                                                                             \
  ROW(Follows, "follows")                                                                          \
  ROW(Holder, "holder")                                                                            \
  ROW(HolderOffset, "holder_offset")                                                               \
  ROW(HolderModule, "holder_module")                                                               \
  ROW(HolderReleased, "holder_released")                                                           \
  ROW(Older, "older")                                                                              \
  ROW(Owner, "owner")                                                                              \
  ROW(Cycle, "cycle")                                                                              \
  ROW(CausedBy, "caused_by")                                                                       \
  ROW(Reason, "reason")                                                                            \
  ROW(Time, "time")                                                                                \
  ROW(AllocatedBytes, "allocated_bytes")                                                           \
  ROW(Sites, "sites")                                                                              \
  ROW(Chain, "chain")                                                                              \
  ROW(Signal, "signal")                                                                            \
  ROW(Address, "address")                                                                          \
  ROW(StackOverflow, "stack_overflow")
HEAPWARDEN_VOCABULARY(Field, HEAPWARDEN_FIELDS)

} // namespace heapwarden::protocol
