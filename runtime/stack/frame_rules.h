// Reading .eh_frame: how to get from a frame at some pc to its caller. The formats are those of the
// Linux Standard Base ("Exception Frames") and of DWARF 5, section 6.4.
#pragma once

#include "runtime/platform/processor.h"

#include <optional>

namespace heapwarden {

struct RegisterRule {
  enum Kind : uint8_t {
    Unchanged,
    Undefined,
    /// Saved at CFA + value.
    AtOffset,
    /// Saved at the address that the expression yields.
    AtExpression,
    /// Equal to register `base` + value.
    FromRegister,
    /// Equal to what the expression yields.
    FromExpression,
  };
  Kind kind = Unchanged;
  uint8_t base = 0;
  /// For an expression, its distance from the table's header.
  int32_t value = 0;
};

/// One module's .eh_frame_hdr, and the memory that may be read on its word.
struct UnwindTable {
  Address header = 0;
  Range readable{0, ~Address{0}};
};

struct FrameRules {
  /// The canonical frame address: the caller's stack pointer.
  RegisterRule cfa;
  RegisterRule registers[RegisterCount];
  Address function = 0;
  /// The kernel made this frame, and the caller's pc is an instruction yet to run.
  bool isSignalFrame = false;
  UnwindTable table;
};

std::optional<FrameRules> findFrameRules(const UnwindTable &table, Address pc);

} // namespace heapwarden
