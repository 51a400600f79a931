// What a finding can be, and the words that say more about it. docs/records.md explains each.
#pragma once

#include "runtime/protocol/vocabulary.h"

namespace heapwarden::protocol {

/// The last two come from the leak scan, and `reachable` is no fault.
#define HEAPWARDEN_KINDS(ROW)                                                                      \
  ROW(MismatchedDealloc, "mismatched-dealloc")                                                     \
  ROW(WrongTypeDelete, "wrong-type-delete")                                                        \
  ROW(DoubleFree, "double-free")                                                                   \
  ROW(InvalidFree, "invalid-free")                                                                 \
  ROW(Overrun, "overrun")                                                                          \
  ROW(Underrun, "underrun")                                                                        \
  ROW(UseAfterFree, "use-after-free")                                                              \
  ROW(UseAfterScope, "use-after-scope")                                                            \
  ROW(UseAfterReturn, "use-after-return")                                                          \
  ROW(UseAfterPoison, "use-after-poison")                                                          \
  ROW(Overlap, "overlap")                                                                          \
  ROW(Leak, "leak")                                                                                \
  ROW(Reachable, "reachable")
HEAPWARDEN_VOCABULARY(Kind, HEAPWARDEN_KINDS)

/// Why a delete has the wrong type, or a pointer is invalid.
#define HEAPWARDEN_CAUSES(ROW)                                                                     \
  ROW(Base, "base")                                                                                \
  ROW(SecondBase, "second-base")                                                                   \
  ROW(ArrayThroughBase, "array-through-base")                                                      \
  ROW(Void, "void")                                                                                \
  ROW(Incomplete, "incomplete")                                                                    \
  ROW(Size, "size")                                                                                \
  ROW(Alignment, "alignment")                                                                      \
  ROW(NeverSet, "never-set")
HEAPWARDEN_VOCABULARY(Cause, HEAPWARDEN_CAUSES)

/// Where an address lies.
#define HEAPWARDEN_REGIONS(ROW)                                                                    \
  ROW(Stack, "stack")                                                                              \
  ROW(Code, "code")                                                                                \
  ROW(Constants, "constants")                                                                      \
  ROW(Data, "data")                                                                                \
  ROW(Bss, "bss")                                                                                  \
  ROW(Heap, "heap")                                                                                \
  ROW(Mapping, "mapping")                                                                          \
  ROW(Unmapped, "unmapped")
HEAPWARDEN_VOCABULARY(Region, HEAPWARDEN_REGIONS)

/// What was done to the bytes.
#define HEAPWARDEN_ACCESSES(ROW)                                                                   \
  ROW(Read, "read")                                                                                \
  ROW(Write, "write")
HEAPWARDEN_VOCABULARY(Access, HEAPWARDEN_ACCESSES)

/// The check that saw a bad access.
#define HEAPWARDEN_CHECKS(ROW)                                                                     \
  ROW(Instrumentation, "instrumentation")                                                          \
  ROW(LibraryCall, "library-call")                                                                 \
  ROW(Bounds, "bounds")                                                                            \
  ROW(GuardPage, "guard-page")                                                                     \
  ROW(Watch, "watch")                                                                              \
  ROW(GuardBytes, "guard-bytes")                                                                   \
  ROW(ReleasedPattern, "released-pattern")
HEAPWARDEN_VOCABULARY(SeenBy, HEAPWARDEN_CHECKS)

} // namespace heapwarden::protocol
