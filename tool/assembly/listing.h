// GCC's x86-64 assembly, as a list of statements that can be edited.
#pragma once

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/raw_ostream.h"

#include <cstdint>
#include <map>
#include <vector>

namespace heapwarden::assembly {

/// A bit for each general register.
using Registers = std::uint16_t;
inline constexpr unsigned registerCount = 16;
/// Those that a call may change, by the System V ABI.
inline constexpr Registers callClobbered = 0x0fc7;

llvm::StringRef lowByteName(unsigned number);

struct Statement {
  enum Kind : std::uint8_t {
    /// Nothing is known of what it does.
    Opaque,
    Label,
    Call,
    Jump,
    Branch,
    // These touch only the operands that they name, and write at most the last.
    /// Leaves the flags alone.
    Move,
    /// Writes the flags, and does not read them.
    Arithmetic,
    /// Writes only the flags.
    Compare,
    /// Reads the flags.
    Set,
  };

  bool isPlain() const { return kind >= Move; }

  llvm::StringRef line = {};
  llvm::StringRef mnemonic = {};
  /// A label's own name, where a call or a jump goes, or else all the operands.
  llvm::StringRef label = {};
  Kind kind = Opaque;
  /// It works on general registers and constants alone.
  bool isPure = false;
  Registers mentioned = 0;
  /// The operands, where they are general registers.
  Registers source = 0;
  Registers target = 0;
};

class Listing {
public:
  /// Lines that make no code and are no target of a jump yield no statement.
  explicit Listing(llvm::StringRef text);

  const std::vector<Statement> &statements() const { return all; }
  /// The statement that defines a label of GCC's own, or null.
  const Statement *find(llvm::StringRef label) const;

  /// The text of the whole function, with its cold part, and perhaps some data before it.
  llvm::StringRef functionAround(const Statement &statement) const;

  void replace(const Statement &statement, std::string lines);
  void write(llvm::raw_ostream &stream) const;

private:
  llvm::StringRef text;
  std::vector<Statement> all;
  std::vector<const char *> functionBounds;
  llvm::StringMap<size_t> labels;
  std::map<const Statement *, std::string> replacements;
};

} // namespace heapwarden::assembly
