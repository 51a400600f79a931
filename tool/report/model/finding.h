// What a report is made of. docs/reports.md describes the same fields as JSON.
#pragma once

#include "runtime/protocol/fields.h"
#include "runtime/protocol/kinds.h"
#include "runtime/protocol/statuses.h"
#include "tool/report/model/operation.h"
#include "tool/report/model/source_edit.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringRef.h"

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace heapwarden::report {

using protocol::Access;
using protocol::Cause;
using protocol::Field;
using protocol::Kind;
using protocol::Region;
using protocol::SeenBy;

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
  /// Its function only hands the block on, as `xmalloc` does.
  bool isWrapper = false;
  /// Its module has no symbol table, and no debug information was found.
  bool isStripped = false;
  /// Its module had been closed by dlclose when the finding was made.
  bool isUnloaded = false;
};

/// An allocation, a release or an access.
struct Event {
  Operation form;
  llvm::StringRef type;
  /// The standard class or function that asked for the block; `type` is then read off the stack.
  llvm::StringRef container;
  /// The member that `place()` stores the block in, as far as the source shows.
  llvm::StringRef member;
  uint64_t typeSize = 0;
  /// `type` is what a wrapper's caller converts the block to, and was read from the source.
  bool typeFromCaller = false;
  bool hasDestructor = false;
  /// Whether the user's frame is itself the rewritten expression or call.
  bool direct = false;
  /// Whether outer frames are missing.
  bool cut = false;
  std::vector<Frame> stack;
  /// The line of `place()`, and the digest of its file.
  llvm::StringRef source, fileDigest;
  bool changedSinceBuild = false;

  /// The user's innermost frame, if there is one. Null for an empty stack.
  const Frame *site() const;
  /// The frame to show first: the site, or the caller of the wrappers there.
  const Frame *place() const;
  /// The name of what one of its frames calls: a function, or `new` or `delete`.
  llvm::StringRef calleeOf(const Frame &frame) const;
  /// Whether a standard container made the block, for itself.
  bool isInContainer() const { return !container.empty() && !container.ends_with("_shared"); }
};

/// Every kind, in order.
inline auto allKinds() {
  return llvm::enum_seq_inclusive(Kind{}, Kind::Reachable,
                                  llvm::force_iteration_on_noniterable_enum);
}
inline llvm::StringRef nameOf(Kind kind) { return wordFor(kind); }
/// In any letter case.
std::optional<Kind> kindNamed(llvm::StringRef name);

/// The part that an event plays in a finding.
enum Role : uint8_t {
  Allocated,
  Released,
  FirstReleased,
  Accessed,
  /// The declaration of a local or a global.
  Declared,
  /// The allocation of a live block that keeps a stale pointer.
  Holder,
  /// The release of the block that last held a leaked one. It has that block's type.
  HolderReleased,
  /// The start of the thread of the main event.
  Started,
};
inline constexpr std::array roles = {Allocated, Released, FirstReleased,  Accessed,
                                     Declared,  Holder,   HolderReleased, Started};
inline constexpr std::array<Field, roles.size()> roleFields = {
    Field::Allocated, Field::Released, Field::FirstReleased,  Field::Accessed,
    Field::Declared,  Field::Holder,   Field::HolderReleased, Field::Started};
/// The roles that tell one fault from another.
inline constexpr std::array faultRoles = {Allocated, Released, FirstReleased, Accessed};

/// Details that have the same name and meaning in a record and in the JSON report.
struct Facts {
  using Number = std::optional<int64_t>;
  Number elements, arrayCountBytes, destructorsSkipped, offset, releasedSize, alignment,
      releasedAlignment, thread, accessSize, sourceOffset, index, indexLimit, holderOffset, watch;
  std::optional<Cause> cause;
  std::optional<Region> region;
  std::optional<Access> access;
  std::optional<SeenBy> seenBy;
  llvm::StringRef variable;
  bool siteAlsoMatches = false;

  template <class Self, class Visitor> static void visit(Self &facts, Visitor &&field) {
    field(Field::Elements, facts.elements);
    field(Field::ArrayCountBytes, facts.arrayCountBytes);
    field(Field::DestructorsSkipped, facts.destructorsSkipped);
    field(Field::Offset, facts.offset);
    field(Field::ReleasedSize, facts.releasedSize);
    field(Field::Alignment, facts.alignment);
    field(Field::ReleasedAlignment, facts.releasedAlignment);
    field(Field::Thread, facts.thread);
    field(Field::AccessSize, facts.accessSize);
    field(Field::SourceOffset, facts.sourceOffset);
    field(Field::Index, facts.index);
    field(Field::IndexLimit, facts.indexLimit);
    field(Field::HolderOffset, facts.holderOffset);
    field(Field::Watch, facts.watch);
    field(Field::Cause, facts.cause);
    field(Field::Region, facts.region);
    field(Field::Access, facts.access);
    field(Field::SeenBy, facts.seenBy);
    field(Field::Variable, facts.variable);
    field(Field::SiteAlsoMatches, facts.siteAlsoMatches);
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
  /// This indirect leak is in a ring of pointers with its owner.
  bool pointsBack = false;
  uint64_t count = 1, blocks = 0, bytes = 0;
  std::array<std::optional<Event>, roles.size()> events;
  Facts facts;
  /// The chunk, as lines of text.
  std::vector<llvm::StringRef> drawing;
  /// Where an invalidly released pointer lies.
  llvm::StringRef module, symbol;
  /// The global that keeps a stale pointer.
  llvm::StringRef holderModule, holderSymbol;
  /// The command that names the writer of damaged guard bytes.
  llvm::StringRef watchCommand;
  /// The findings that this leak follows from, as indexes into the same list: leaks whose blocks
  /// point to these, and releases that skipped a destructor.
  std::vector<unsigned> owners;
  /// The first member of this leak's ownership cycle.
  std::optional<unsigned> cycle;
  /// The finding of which this one is probably a consequence.
  std::optional<unsigned> follows;
  /// It is shown under the finding that it follows, and does not count by itself.
  bool isFolded = false;
  /// For a leak that has grown, its blocks in the baseline.
  uint64_t baselineBlocks = 0;
  std::vector<llvm::StringRef> commands, tests;
  std::string message, fingerprint;
  /// How to mend the source, where that is certain and an output asks for it.
  std::optional<Fix> fix;

  bool countsBlocks() const { return kind == Kind::Leak || kind == Kind::Reachable; }
  bool isAccess() const {
    return kind == Kind::Overrun || kind == Kind::Underrun || kind == Kind::UseAfterFree ||
           kind == Kind::UseAfterScope || kind == Kind::UseAfterReturn ||
           kind == Kind::UseAfterPoison || kind == Kind::Overlap;
  }
  /// Whether it is an access to a local or a global.
  bool isOfVariable() const {
    return isAccess() && !events[Allocated] && facts.region && facts.region != Region::Heap &&
           facts.region != Region::Mapping && facts.region != Region::Unmapped;
  }
  bool fails() const { return status == Status::New && kind != Kind::Reachable; }
  /// An absent event reads as an empty one.
  const Event &event(Role role) const;
  /// The event that is at fault, or else the best known. Null if there is none.
  const Event *mainEvent() const;
  const Frame *place() const;
};

/// Rewrites every link to a finding: the one at index `i` is now at `newIndex[i]`.
void relink(std::vector<Finding> &findings, const std::vector<unsigned> &newIndex);
/// Moves `more` to the end of `findings`, keeping its links.
void append(std::vector<Finding> &findings, std::vector<Finding> more);

/// The signal that ended a process. It is no finding: a death test crashes on purpose.
struct Crash {
  unsigned signal = 0;
  /// In hexadecimal; empty if the signal has none.
  llvm::StringRef address;
  std::optional<Cause> cause;
  bool stackOverflow = false;
  Event event;
  llvm::StringRef command;
  /// How many processes crashed so.
  uint64_t count = 1;
};

/// One command under the gate.
struct Run {
  llvm::StringRef command;
  int64_t status = 0;
  /// Processes by how they ended: after the final checks, by a fatal signal, or by exec.
  uint64_t checked = 0, crashed = 0, replaced = 0;
  /// Commands of processes that were killed or still run.
  std::vector<llvm::StringRef> unfinished;
  /// Why records are missing, or final checks could not run.
  std::vector<llvm::StringRef> lost;
  /// Which processes ran without heapwarden's allocator, a sentence each.
  std::vector<llvm::StringRef> unchecked;
  /// Those of the checked processes whose own code turned the leak scan off.
  uint64_t refusedLeakScan = 0;
  /// The names of the sanitizers' options that were set and have no meaning here.
  std::vector<llvm::StringRef> ignoredOptions;
  bool allowUnfinished = false, allowUnchecked = false, noLeakCheck = false;

  /// What was not checked to its end, and what is accepted, by the names of the JSON report.
  template <class Self, class Visitor> static void visitGaps(Self &run, Visitor &&field) {
    field("crashed", run.crashed);
    field("replaced", run.replaced);
    field("unfinished", run.unfinished);
    field("lost", run.lost);
    field("allow_unfinished", run.allowUnfinished);
    field("unchecked", run.unchecked);
    field("allow_unchecked", run.allowUnchecked);
    field("refused_leak_scan", run.refusedLeakScan);
    field("no_leak_check", run.noLeakCheck);
    field("ignored_options", run.ignoredOptions);
  }
};

struct SuppressionUse {
  std::string text, place;
  uint64_t findings = 0;
};

/// What the gate makes of the runs and the findings.
struct Verdict {
  int status = 0;
  std::string summary;
  /// Why the runs cannot pass even without findings, a sentence each.
  std::vector<std::string> doubts;
  /// What the user should know of the runs, and which changes no status.
  std::vector<std::string> notes;
};

inline constexpr int64_t reportVersion = 1;

struct Profile;

struct Report {
  /// The folder that stored paths are relative to. In memory, paths are absolute.
  std::string root;
  std::vector<Run> runs;
  std::vector<Finding> findings;
  std::vector<Crash> crashes;
  /// One for each process, the most telling first.
  std::vector<std::shared_ptr<Profile>> profiles;
  std::vector<SuppressionUse> suppressions;
  bool hasBaseline = false;
  /// Baseline entries that no longer occur.
  std::vector<Finding> gone;
  Verdict verdict;
};

} // namespace heapwarden::report
