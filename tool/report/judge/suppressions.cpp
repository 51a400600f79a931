#include "tool/report/judge/suppressions.h"

#include "tool/report/model/frames.h"
#include "tool/report/model/names.h"
#include "tool/report/model/trail.h"
#include "tool/support/files.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using llvm::StringRef;

namespace heapwarden::report {
namespace {

constexpr size_t maxEntries = 10'000;
constexpr size_t maxLineBytes = 4096;

/// Marks everything that `marked` findings lead to, without passing through a `barrier`.
void spread(std::vector<bool> &marked, const std::vector<std::vector<unsigned>> &owned,
            const std::vector<bool> &barrier) {
  std::vector<unsigned> pending;
  for (unsigned index : llvm::seq<unsigned>(marked.size()))
    if (marked[index])
      pending.push_back(index);
  while (!pending.empty()) {
    const unsigned owner = pending.back();
    pending.pop_back();
    for (unsigned index : owned[owner])
      if (!marked[index] && !barrier[index]) {
        marked[index] = true;
        pending.push_back(index);
      }
  }
}

void suppressOwned(std::vector<Finding> &findings, std::vector<bool> matched) {
  // Each member of a ring of pointers keeps the others, as it does for LeakSanitizer.
  for (auto [index, finding] : llvm::enumerate(findings)) {
    if (finding.cycle && matched[index])
      matched[*finding.cycle] = true;
    if (finding.pointsBack && matched[index])
      for (unsigned owner : finding.owners)
        matched[owner] = true;
  }
  std::vector<std::vector<unsigned>> owned(findings.size());
  std::vector<bool> exposed(findings.size());
  for (auto [index, finding] : llvm::enumerate(findings)) {
    if (finding.cycle && matched[*finding.cycle])
      matched[index] = true;
    for (unsigned owner : finding.owners)
      owned[owner].push_back(index);
    exposed[index] = !matched[index] && (finding.owners.empty() || finding.cycle);
  }
  std::vector<bool> covered = matched;
  spread(covered, owned, matched);
  // A cycle that hangs from a suppressed block is covered by it.
  for (auto [index, finding] : llvm::enumerate(findings))
    if (finding.cycle && covered[index])
      exposed[index] = false;
  spread(exposed, owned, matched);
  for (auto [index, finding] : llvm::enumerate(findings))
    if (covered[index] && !exposed[index])
      finding.status = Status::Suppressed;
}

} // namespace

bool matchesPattern(StringRef pattern, StringRef text) {
  if (text.empty())
    return false;
  bool atStart = pattern.consume_front("^");
  const bool atEnd = pattern.consume_back("$");
  for (size_t star = 0; star != StringRef::npos; atStart = false) {
    star = pattern.find('*');
    const StringRef part = pattern.take_front(star);
    if (star == StringRef::npos && atEnd)
      return atStart ? text == part : text.ends_with(part);
    const size_t at = text.find(part);
    if (at == StringRef::npos || (atStart && at != 0))
      return false;
    text = text.substr(at + part.size());
    pattern = pattern.substr(part.size() + 1);
  }
  return true;
}

llvm::Error Suppressions::addLine(StringRef line, std::string place) {
  const auto bad = [&](const llvm::Twine &why) { return failure(place + ": " + why); };
  if (line.size() > maxLineBytes)
    return bad("the line is longer than the limit of " + llvm::Twine(maxLineBytes) + " bytes");
  if (entries.size() == maxEntries)
    return bad("there are more than the limit of " + llvm::Twine(maxEntries) + " suppressions");
  auto [kind, rest] = line.split(':');
  kind = kind.trim();
  if (rest.trim().empty() || line.contains('\0'))
    return bad("expected KIND:PATTERN, such as 'leak:libfoo.so', and found '" + line + "'");
  Entry entry = {kindNamed(kind), {}, {line.str(), place}, {}};
  if (!entry.kind && kind != "*") {
    std::string names;
    for (Kind known : allKinds())
      if (known != Kind::Reachable)
        names += nameOf(known).str() + ", ";
    return bad("'" + kind + "' is no kind of finding; use " + names + "or *");
  }
  for (StringRef part : llvm::split(rest, ';')) {
    auto [name, pattern] = part.split('=');
    Condition condition = {llvm::StringSwitch<unsigned>(name.trim())
                               .CaseLower("function", Function)
                               .CaseLower("file", File)
                               .CaseLower("module", Module)
                               .CaseLower("type", Type)
                               .Default(0),
                           pattern};
    if (condition.fields == 0 || !part.contains('=')) {
      if (part.contains('=') && llvm::all_of(name.trim(), llvm::isAlpha) &&
          !name.contains("operator"))
        return bad("'" + name.trim() + "' is no field; use function, file, module or type");
      condition = {Function | File | Module, part};
    }
    condition.pattern = intern(condition.pattern.trim());
    if (condition.pattern.empty())
      return bad("a pattern is empty in '" + line + "'");
    entry.conditions.push_back(conditions.size());
    conditions.push_back(condition);
    entryOfCondition.push_back(entries.size());
  }
  entries.push_back(std::move(entry));
  return llvm::Error::success();
}

llvm::Error Suppressions::add(StringRef text, StringRef name) {
  Suppressions extended = *this;
  extended.met.clear();
  for (size_t number = 1; !text.empty(); ++number) {
    StringRef line = text.take_until([](char c) { return c == '\n' || c == '\r'; });
    text = text.substr(line.size());
    if (!text.consume_front("\r\n"))
      text = text.substr(1);
    // Files that were joined keep their byte order marks.
    line.consume_front("\xEF\xBB\xBF");
    line = line.trim();
    if (line.empty() || line.starts_with("#"))
      continue;
    if (llvm::Error error = extended.addLine(line, (name + ":" + llvm::Twine(number)).str()))
      return error;
  }
  *this = std::move(extended);
  return llvm::Error::success();
}

const std::vector<unsigned> &Suppressions::conditionsMetBy(Field field, StringRef text) {
  auto [entry, isNew] = met.try_emplace({field, text});
  if (!isNew)
    return entry->second;
  const StringRef shown = field == Function ? readable(text) : text;
  for (auto [index, condition] : llvm::enumerate(conditions))
    if ((condition.fields & field) && (matchesPattern(condition.pattern, text) ||
                                       (shown != text && matchesPattern(condition.pattern, shown))))
      entry->second.push_back(index);
  return entry->second;
}

Suppressions::Entry *Suppressions::firstMatch(const Finding &finding) {
  std::vector<unsigned> all;
  const auto test = [&](Field field, StringRef text) {
    llvm::append_range(all, conditionsMetBy(field, text));
  };
  for (Role role : faultRoles) {
    const std::optional<Event> &event = finding.events[role];
    if (!event)
      continue;
    test(Type, event->type);
    // LeakSanitizer's stacks start with the allocating function.
    test(Function, functionOf(*event));
    for (const Frame &frame : event->stack) {
      test(Function, frame.function);
      test(File, frame.file);
      test(Module, frame.module);
      // LeakSanitizer's name for code that is in no module, or in none any more.
      if (frame.isUnloaded || (frame.module.empty() && frame.file.empty()))
        test(Module, "<unknown module>");
    }
  }
  llvm::sort(all);
  for (unsigned condition : all) {
    Entry &entry = entries[entryOfCondition[condition]];
    const Kind kind = finding.kind == Kind::Reachable ? Kind::Leak : finding.kind;
    if (entry.kind.value_or(kind) == kind && llvm::all_of(entry.conditions, [&](unsigned each) {
          return llvm::binary_search(all, each);
        }))
      return &entry;
  }
  return nullptr;
}

void Suppressions::apply(std::vector<Finding> &findings) {
  if (entries.empty())
    return;
  std::vector<bool> matched;
  for (const Finding &finding : findings) {
    Entry *entry = firstMatch(finding);
    matched.push_back(entry || finding.status == Status::Suppressed);
    if (!entry)
      continue;
    uint64_t place = llvm::hash_combine(finding.kind, finding.indirect);
    for (Role role : roles)
      for (const Frame *frame : trailOf(finding, role))
        place = llvm::hash_combine(place, locationKey(*frame));
    entry->places.push_back(place);
  }
  suppressOwned(findings, std::move(matched));
}

std::vector<SuppressionUse> Suppressions::uses() const {
  std::vector<SuppressionUse> uses;
  for (const Entry &entry : entries) {
    std::vector<uint64_t> places = entry.places;
    llvm::sort(places);
    uses.push_back(entry.use);
    uses.back().findings = llvm::unique(places) - places.begin();
  }
  return uses;
}

} // namespace heapwarden::report
