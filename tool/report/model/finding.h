// What a report is made of. docs/reports.md describes the same fields as JSON.
#pragma once

#include "tool/report/model/source_edit.h"

#include "llvm/ADT/StringRef.h"

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace heapwarden::report {

/// A copy that lives as long as the process. Reports repeat a few names very often.
llvm::StringRef intern(llvm::StringRef text);

enum class Origin : uint8_t {
  User,
  /// Other people's code, or code without line tables.
  Library,
  /// The C and C++ libraries and system headers, whose frames vary with the compiler.
  System,
};

struct Frame {
  llvm::StringRef function, file, module;
  uint64_t address = 0;
  unsigned line = 0;
  /// A digest of the statement on that line; 0 if unknown.
  uint32_t statement = 0;
  Origin origin = Origin::Library;
};

/// An allocation, a release or an access.
struct Event {
  llvm::StringRef form, type;
  /// The standard class or function that asked for the block; `type` is then read off the stack.
  llvm::StringRef container;
  uint64_t typeSize = 0;
  bool hasDestructor = false;
  /// Whether the user's frame is itself the rewritten expression or call.
  bool direct = false;
  /// Whether outer frames are missing.
  bool cut = false;
  std::vector<Frame> stack;
  /// The line of `place()`, and the digest of its file.
  llvm::StringRef source, fileDigest;
  bool changedSinceBuild = false;

  /// The frame to show first: the user's innermost, if there is one. Null for an empty stack.
  const Frame *place() const;
};

enum class Kind : uint8_t {
  MismatchedDealloc,
  WrongTypeDelete,
  DoubleFree,
  InvalidFree,
  Overrun,
  Underrun,
  UseAfterFree,
  Leak,
  Reachable,
};

struct KindInfo {
  llvm::StringLiteral name, description;
};
inline constexpr std::array<KindInfo, 9> kinds = {{
    {"mismatched-dealloc", "A block is released in a form that does not match its allocation"},
    {"wrong-type-delete", "An object is deleted as another type than it was made"},
    {"double-free", "A block is released twice"},
    {"invalid-free", "A pointer that no allocation returned is released"},
    {"overrun", "Memory past the end of a block is read or written"},
    {"underrun", "Memory before the start of a block is read or written"},
    {"use-after-free", "A released block is read or written"},
    {"leak", "A block is never released, and nothing points to it"},
    {"reachable", "A block is never released, and is still reachable"},
}};
inline llvm::StringRef nameOf(Kind kind) { return kinds[static_cast<size_t>(kind)].name; }
std::optional<Kind> kindNamed(llvm::StringRef name);

enum Role : uint8_t { Allocated, Released, FirstReleased, Accessed };
inline constexpr std::array roles = {Allocated, Released, FirstReleased, Accessed};
inline constexpr std::array<llvm::StringLiteral, 4> roleNames = {"allocated", "released",
                                                                 "first_released", "accessed"};

/// Details that have the same name and meaning in a record and in the JSON report.
struct Facts {
  using Number = std::optional<int64_t>;
  Number elements, arrayCountBytes, destructorsSkipped, offset, releasedSize, alignment,
      releasedAlignment, thread, accessSize, watch;
  llvm::StringRef cause, region, access, seenBy;
  bool siteAlsoMatches = false;
  std::vector<llvm::StringRef> drawing;

  template <class Self, class Visitor> static void visit(Self &facts, Visitor &&field) {
    field("elements", facts.elements);
    field("array_count_bytes", facts.arrayCountBytes);
    field("destructors_skipped", facts.destructorsSkipped);
    field("offset", facts.offset);
    field("released_size", facts.releasedSize);
    field("alignment", facts.alignment);
    field("released_alignment", facts.releasedAlignment);
    field("thread", facts.thread);
    field("access_size", facts.accessSize);
    field("watch", facts.watch);
    field("cause", facts.cause);
    field("region", facts.region);
    field("access", facts.access);
    field("seen_by", facts.seenBy);
    field("site_also_matches", facts.siteAlsoMatches);
    field("drawing", facts.drawing);
  }
};

enum class Status : uint8_t { New, Known, Suppressed };
inline constexpr std::array<llvm::StringLiteral, 3> statusNames = {"new", "known", "suppressed"};

struct Finding {
  Kind kind = Kind::Leak;
  Status status = Status::New;
  /// Suppressed by the program's own list, which no later judgement lifts.
  bool suppressedByProgram = false;
  /// Shown by an earlier call of `explain` for the same process.
  bool shown = false;
  bool indirect = false;
  uint64_t count = 1, blocks = 0, bytes = 0;
  std::array<std::optional<Event>, roles.size()> events;
  Facts facts;
  /// Where an invalidly released pointer lies.
  llvm::StringRef module, symbol;
  /// The command that names the writer of damaged guard bytes.
  llvm::StringRef watchCommand;
  /// The findings that this leak follows from, as indexes into the same list: leaks whose blocks
  /// point to these, and releases that skipped a destructor.
  std::vector<unsigned> owners;
  /// The first member of this leak's ownership cycle.
  std::optional<unsigned> cycle;
  std::vector<llvm::StringRef> commands;
  std::string message, fingerprint;
  /// How to mend the source, where that is certain and an output asks for it.
  std::optional<Fix> fix;

  bool countsBlocks() const { return kind == Kind::Leak || kind == Kind::Reachable; }
  bool isAccess() const {
    return kind == Kind::Overrun || kind == Kind::Underrun || kind == Kind::UseAfterFree;
  }
  bool fails() const { return status == Status::New && kind != Kind::Reachable; }
  /// The event that is at fault, or else the best known. Null if there is none.
  const Event *mainEvent() const;
  const Frame *place() const;
};

/// Rewrites every link to a finding: the one at index `i` is now at `newIndex[i]`.
void relink(std::vector<Finding> &findings, const std::vector<unsigned> &newIndex);
/// Moves `more` to the end of `findings`, keeping its links.
void append(std::vector<Finding> &findings, std::vector<Finding> more);

/// One command under the gate.
struct Run {
  llvm::StringRef command;
  int64_t status = 0;
  /// Processes by how they ended: after the final checks, by a fatal signal, or by exec.
  uint64_t checked = 0, crashed = 0, replaced = 0;
  /// Commands of processes that were killed or still run.
  std::vector<llvm::StringRef> unfinished;
  /// Why records are missing.
  std::vector<llvm::StringRef> lost;
  bool allowUnfinished = false;
};

struct SuppressionUse {
  std::string text, place;
  uint64_t findings = 0;
};

inline constexpr int findingsStatus = 23;
inline constexpr int noVerdictStatus = 125;

/// What the gate makes of the runs and the findings.
struct Verdict {
  int status = 0;
  std::string summary;
  /// Why the runs cannot pass even without findings, a sentence each.
  std::vector<std::string> doubts;
};

inline constexpr int64_t reportVersion = 1;

struct Report {
  /// The folder that stored paths are relative to. In memory, paths are absolute.
  std::string root;
  std::vector<Run> runs;
  std::vector<Finding> findings;
  std::vector<SuppressionUse> suppressions;
  bool hasBaseline = false;
  /// Baseline entries that no longer occur.
  std::vector<Finding> gone;
  Verdict verdict;
};

} // namespace heapwarden::report
