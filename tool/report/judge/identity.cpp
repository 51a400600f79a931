#include "tool/report/judge/identity.h"

#include "tool/report/model/names.h"
#include "tool/report/model/trail.h"
#include "tool/support/plain_text.h"

#include "llvm/ADT/Hashing.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

#include <unordered_map>

using llvm::ArrayRef;
using llvm::StringRef;

namespace heapwarden::report {
namespace {

/// Bounds the search for an inexact match; a finding that it misses counts as new.
constexpr size_t maxCandidates = 256;

/// A report holds UTF-8 only, so a name in another encoding must be compared as it is stored.
StringRef asStored(StringRef name) { return llvm::isASCII(name) ? name : intern(validText(name)); }

StringRef fileNameOf(const Frame &frame) {
  const StringRef path = frame.file.empty() ? frame.module : frame.file;
  return asStored(path.substr(path.rfind('/') + 1));
}

/// A type that was read off the stack or the source depends on what was at hand, so it does not
/// count.
StringRef typeStemOf(const Finding &finding) {
  const std::optional<Event> &event = finding.events[Allocated];
  return event && event->container.empty() && !event->typeFromCaller ? asStored(stem(event->type))
                                                                     : "";
}

/// Empty for a block, and for what has no name. Only one compiler qualifies a global's name.
StringRef variableNameOf(const Finding &finding) {
  const StringRef name = finding.facts.variable;
  return isStandIn(name) ? "" : asStored(name.substr(name.rfind(':') + 1));
}

/// How many frames of a trail must keep their statement: the allocating line and its caller, or
/// the faulty line. Compilers differ on the line of an implicit destructor call.
size_t fixedFrames(const Finding &finding, Role role) {
  const std::optional<Event> &event = finding.events[role];
  return role == Allocated ? 2 : event && event->direct;
}

/// For the implicit work of a constructor or destructor, one compiler gives the member's line and
/// the other the function's, perhaps in another file.
bool mayBeImplicit(const Event &event, const Frame &frame) {
  return !(event.direct && &frame == event.site()) && isSpecialMember(frame.function);
}

struct Step {
  uint64_t file, function, location;
  unsigned line;
  uint32_t statement;
  bool mayBeImplicit;
};

struct Path {
  std::vector<Step> steps;
  size_t fixed = 0;
  bool cut = false;
  /// The access itself was not seen, only the damage that it left.
  bool isUnseenAccess = false;
};

/// In the order in which findings get their pick of the entries that match them loosely.
enum class Evidence : uint8_t { Write, Read, Damage };

struct Identity {
  /// What two findings must share exactly.
  uint64_t nature = 0;
  /// Equal for findings that no build has made to differ.
  uint64_t exact = 0;
  /// The same without statements, which a run away from the sources does not know.
  uint64_t functions = 0;
  StringRef type, variable;
  Evidence evidence = Evidence::Write;
  std::array<Path, faultRoles.size()> paths;
};

Identity identityOf(const Finding &finding, Source source) {
  Identity identity;
  if (finding.isAccess())
    identity.evidence = !finding.events[Accessed]              ? Evidence::Damage
                        : finding.facts.access == Access::Read ? Evidence::Read
                                                               : Evidence::Write;
  const uint64_t standing = llvm::hash_combine(finding.indirect, finding.cycle.has_value());
  identity.nature = llvm::hash_combine(finding.kind, typeStemOf(finding));
  if (source == Source::Same)
    identity.nature =
        llvm::hash_combine(identity.nature, standing, finding.status, finding.suppressedByProgram);
  if (const std::optional<Event> &event = finding.events[Allocated])
    identity.type = event->type;
  identity.variable = variableNameOf(finding);
  identity.exact = identity.functions =
      llvm::hash_combine(identity.nature, standing, identity.type, identity.variable);
  for (Role role : faultRoles) {
    Path &path = identity.paths[role];
    const std::optional<Event> &event = finding.events[role];
    path.cut = !event || event->cut;
    path.isUnseenAccess = !event && role == Accessed;
    path.fixed = fixedFrames(finding, role);
    for (const Frame *frame : trailOf(finding, role)) {
      const Step step = {llvm::hash_value(fileNameOf(*frame)),
                         llvm::hash_value(asStored(stem(frame->function))),
                         locationKey(*frame),
                         source == Source::Same ? frame->line : 0,
                         frame->statement,
                         mayBeImplicit(*event, *frame)};
      path.steps.push_back(step);
      identity.functions =
          llvm::hash_combine(identity.functions, role, step.file, step.function, step.line);
      identity.exact = llvm::hash_combine(identity.exact, identity.functions, step.statement);
    }
  }
  return identity;
}

bool sameFunction(const Step &a, const Step &b) {
  if ((a.mayBeImplicit || b.mayBeImplicit) && a.function == b.function)
    return true;
  return a.file == b.file &&
         (a.function == b.function || (a.statement != 0 && a.statement == b.statement));
}

bool sameCall(const Step &a, const Step &b) {
  if (a.mayBeImplicit || b.mayBeImplicit)
    return sameFunction(a, b);
  if (a.statement != 0 && b.statement != 0)
    return a.file == b.file && a.statement == b.statement;
  return sameFunction(a, b) && (a.line == b.line || a.line == 0 || b.line == 0);
}

/// How many frames of `steps` precede the call `next`; 0 if it is not among the first.
size_t framesBefore(ArrayRef<Step> steps, const Step &next) {
  for (size_t lost = 1; lost <= maxTailCalls && lost < steps.size(); ++lost)
    if (sameFunction(steps[lost], next) && sameCall(steps[lost], next))
      return lost;
  return 0;
}

/// The part of `later` that `earlier` speaks for, if they can be the same path.
std::optional<ArrayRef<Step>> align(const Path &earlier, const Path &later, Source source) {
  ArrayRef<Step> a = earlier.steps, b = later.steps;
  // Damage stands for one line that does it, through any callers.
  if (earlier.isUnseenAccess)
    return b.take_front(1);
  for (size_t depth = 0; !a.empty() && !b.empty(); ++depth) {
    if (!sameFunction(a.front(), b.front())) {
      // A tail call removes a frame, and leaves the call below it as it was.
      if (const size_t lost = framesBefore(a, b.front()))
        a = a.drop_front(lost);
      else if (const size_t gained = framesBefore(b, a.front()))
        b = b.drop_front(gained);
      else
        return std::nullopt;
    }
    if ((source == Source::Same || depth < std::min(earlier.fixed, later.fixed)) &&
        !sameCall(a.front(), b.front()))
      return std::nullopt;
    // Shards tell equal statements apart by their lines, where no statement spans several.
    if (source == Source::Same && depth == 0 && !a.front().mayBeImplicit &&
        !b.front().mayBeImplicit && a.front().line != b.front().line)
      return std::nullopt;
    a = a.drop_front();
    b = b.drop_front();
  }
  return ArrayRef(later.steps).drop_back(earlier.cut ? b.size() : 0);
}

/// The place in the later build that an earlier finding has been matched with.
struct Claim {
  StringRef type;
  std::array<ArrayRef<Step>, faultRoles.size()> paths;

  /// Takes in another match, unless it is at a second place.
  bool admit(const Claim &other) {
    const auto agree = [](ArrayRef<Step> a, ArrayRef<Step> b) {
      return llvm::all_of(llvm::zip(a, b), [](auto pair) {
        return std::get<0>(pair).location == std::get<1>(pair).location;
      });
    };
    // Damage beside an access that was seen has another writer.
    if (type != other.type || paths[Accessed].empty() != other.paths[Accessed].empty() ||
        !llvm::all_of(faultRoles, [&](Role role) { return agree(paths[role], other.paths[role]); }))
      return false;
    for (Role role : faultRoles)
      if (other.paths[role].size() > paths[role].size())
        paths[role] = other.paths[role];
    return true;
  }
};

class Matcher {
public:
  Matcher(const std::vector<Finding> &before, const std::vector<Finding> &after, Source source)
      : source(source), claims(before.size()), earlierOf(after.size()) {
    for (const Finding &finding : before)
      earlier.push_back(identityOf(finding, source));
    for (const Finding &finding : after)
      later.push_back(identityOf(finding, source));
  }

  Matches run() {
    matchBy(&Identity::exact);
    matchBy(&Identity::functions);
    for (Evidence evidence : {Evidence::Write, Evidence::Read, Evidence::Damage})
      if (llvm::is_contained(earlierOf, std::nullopt))
        matchLoosely(evidence);
    std::vector<bool> occurs;
    occurs.reserve(claims.size());
    for (const std::optional<Claim> &claim : claims)
      occurs.push_back(claim.has_value());
    return {std::move(earlierOf), std::move(occurs)};
  }

private:
  using Index = std::unordered_map<uint64_t, std::vector<unsigned>>;

  bool tryMatch(unsigned entry, unsigned finding) {
    const StringRef was = earlier[entry].variable, is = later[finding].variable;
    if (earlier[entry].nature != later[finding].nature ||
        (was != is && !was.empty() && !is.empty()))
      return false;
    Claim claim = {later[finding].type, {}};
    for (Role role : faultRoles) {
      const auto part = align(earlier[entry].paths[role], later[finding].paths[role], source);
      if (!part)
        return false;
      claim.paths[role] = *part;
    }
    std::optional<Claim> &held = claims[entry];
    if (!held)
      held = claim;
    else if (!held->admit(claim))
      return false;
    earlierOf[finding] = entry;
    return true;
  }

  void matchBy(uint64_t Identity::*key) {
    Index free;
    for (unsigned entry = earlier.size(); entry-- > 0;)
      if (!claims[entry])
        free[earlier[entry].*key].push_back(entry);
    for (auto [finding, identity] : llvm::enumerate(later))
      if (auto found = free.find(identity.*key); !earlierOf[finding] && found != free.end() &&
                                                 !found->second.empty() &&
                                                 tryMatch(found->second.back(), finding))
        found->second.pop_back();
  }

  /// Two findings that can be aligned share one of these.
  static std::vector<uint64_t> keysOf(const Identity &identity) {
    std::vector<uint64_t> keys;
    for (const Path &path : identity.paths)
      for (const Step &step : ArrayRef(path.steps).take_front(maxTailCalls + 1)) {
        keys.push_back(llvm::hash_combine(identity.nature, step.file, step.function));
        if (step.statement != 0)
          keys.push_back(llvm::hash_combine(identity.nature, step.file, step.statement));
      }
    return keys;
  }

  void matchLoosely(Evidence evidence) {
    Index index;
    for (auto [entry, identity] : llvm::enumerate(earlier))
      for (uint64_t key : keysOf(identity))
        index[key].push_back(entry);
    for (auto [finding, identity] : llvm::enumerate(later)) {
      if (earlierOf[finding] || identity.evidence != evidence)
        continue;
      std::vector<ArrayRef<unsigned>> lists;
      for (uint64_t key : keysOf(identity))
        if (auto found = index.find(key); found != index.end())
          lists.emplace_back(found->second);
      llvm::stable_sort(lists, [](auto a, auto b) { return a.size() < b.size(); });
      // A finding takes an entry of its own only if it is at no place that has one already.
      if (!matchAmong(lists, finding, /*claimed=*/true))
        matchAmong(lists, finding, /*claimed=*/false);
    }
  }

  bool matchAmong(ArrayRef<ArrayRef<unsigned>> lists, unsigned finding, bool claimed) {
    size_t seen = 0;
    for (ArrayRef<unsigned> list : lists)
      for (unsigned entry : list) {
        if (++seen > maxCandidates)
          return false;
        if (claims[entry].has_value() == claimed && tryMatch(entry, finding))
          return true;
      }
    return false;
  }

  Source source;
  std::vector<Identity> earlier, later;
  std::vector<std::optional<Claim>> claims;
  std::vector<std::optional<unsigned>> earlierOf;
};

} // namespace

Matches matchFindings(const std::vector<Finding> &earlier, const std::vector<Finding> &later,
                      Source source) {
  if (earlier.empty())
    return {std::vector<std::optional<unsigned>>(later.size()), {}};
  return Matcher(earlier, later, source).run();
}

void setFingerprints(std::vector<Finding> &findings) {
  struct Entry {
    uint64_t digest;
    /// Findings that look alike are numbered in the order of their lines.
    std::vector<unsigned> lines;
    Finding *finding;
  };
  std::vector<Entry> entries;
  for (Finding &finding : findings) {
    std::string text = (nameOf(finding.kind) + (finding.indirect ? " indirect " : " ")).str();
    text += typeStemOf(finding);
    std::vector<unsigned> lines;
    for (Role role : faultRoles)
      for (auto [depth, frame] : llvm::enumerate(trailOf(finding, role))) {
        text.append("\n")
            .append(fileNameOf(*frame))
            .append(" ")
            .append(asStored(stem(frame->function)));
        if (depth < fixedFrames(finding, role) && !mayBeImplicit(*finding.events[role], *frame))
          text += " " + std::to_string(frame->statement);
        lines.push_back(frame->line);
      }
    entries.push_back({llvm::xxh3_64bits(text), std::move(lines), &finding});
  }
  llvm::sort(entries, [](const Entry &a, const Entry &b) {
    return std::tie(a.digest, a.lines, a.finding) < std::tie(b.digest, b.lines, b.finding);
  });
  unsigned ordinal = 0;
  for (auto [index, entry] : llvm::enumerate(entries)) {
    ordinal = index > 0 && entries[index - 1].digest == entry.digest ? ordinal + 1 : 1;
    entry.finding->fingerprint =
        llvm::utohexstr(entry.digest, /*LowerCase=*/true, 16) + ":" + std::to_string(ordinal);
  }
}

} // namespace heapwarden::report
