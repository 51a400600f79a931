// The expressions and calls that make and release blocks.
#pragma once

#include "runtime/protocol/vocabulary.h"

namespace heapwarden::protocol {

/// In the order of `__heapwarden_form`. Records do not tell a placement from any other `new`.
#define HEAPWARDEN_FORMS(ROW)                                                                      \
  ROW(Other, "")                                                                                   \
  ROW(Malloc, "malloc")                                                                            \
  ROW(Calloc, "calloc")                                                                            \
  ROW(Realloc, "realloc")                                                                          \
  ROW(Reallocarray, "reallocarray")                                                                \
  ROW(AlignedAlloc, "aligned_alloc")                                                               \
  ROW(PosixMemalign, "posix_memalign")                                                             \
  ROW(Memalign, "memalign")                                                                        \
  ROW(Valloc, "valloc")                                                                            \
  ROW(Pvalloc, "pvalloc")                                                                          \
  ROW(Strdup, "strdup")                                                                            \
  ROW(Strndup, "strndup")                                                                          \
  ROW(New, "new")                                                                                  \
  ROW(NewArray, "new[]")                                                                           \
  ROW(PlacementNew, "new")                                                                         \
  ROW(Free, "free")                                                                                \
  ROW(Delete, "delete")                                                                            \
  ROW(DeleteArray, "delete[]")
HEAPWARDEN_VOCABULARY(Form, HEAPWARDEN_FORMS)

} // namespace heapwarden::protocol
