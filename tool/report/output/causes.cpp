#include "tool/report/output/causes.h"

#include "tool/report/model/names.h"
#include "tool/report/model/trail.h"

#include "llvm/ADT/Hashing.h"

namespace heapwarden::report {
namespace {

using Keys = llvm::SmallVector<uint64_t, 2>;

uint64_t placeKey(const Event &event) {
  return event.place() ? llvm::hash_combine(locationKey(*event.place()), event.form.word())
                       : llvm::hash_code(0);
}

/// One expression may make several types, through a factory or in a template. One line may also
/// have several expressions, which only their types tell apart.
Keys expressionKeys(const Event &made) {
  Keys keys = {llvm::hash_combine(placeKey(made), made.type)};
  const Frame *place = made.place();
  const bool isWrapped = place != made.site();
  if (!place || !(made.direct || isWrapped || made.type.empty()))
    return keys;
  const auto callKey = [&](llvm::StringRef name) {
    return llvm::hash_combine(locationKey(*place), name);
  };
  const llvm::StringRef callee = made.calleeOf(*place);
  if (findOnce(made.source, callee))
    return {callKey(callee)};
  // After a tail call, or through a pointer, the stack does not name what the line calls.
  if (const std::vector<llvm::StringRef> words = wordsIn(made.source);
      (isWrapped || !made.direct) && !llvm::is_contained(words, callee))
    llvm::append_range(keys, llvm::map_range(words, callKey));
  return keys;
}

Keys leakKeys(const Finding &leak, uint64_t kind) {
  const Event &made = leak.event(Allocated);
  kind = llvm::hash_combine(kind, leak.indirect, leak.owners.empty(), leak.cycle.has_value(),
                            leak.shown);
  Keys keys = expressionKeys(made);
  for (uint64_t &key : keys)
    key = llvm::hash_combine(kind, key);
  if (const Event &release = leak.event(HolderReleased); release.place())
    keys.push_back(llvm::hash_combine(kind, slotKey(release, leak.facts.holderOffset)));
  else if (leak.kind == Kind::Leak && leak.owners.empty() && !made.member.empty() && made.place())
    // Without its class, a member's name is trusted within one file and type only.
    keys.push_back(made.member.starts_with("->")
                       ? llvm::hash_combine(kind, made.member, made.place()->file, made.type)
                       : llvm::hash_combine(kind, made.member));
  return keys;
}

} // namespace

Keys causeKeys(const Finding &finding) {
  const Event &made = finding.event(Allocated), &released = finding.event(Released);
  const uint64_t kind = llvm::hash_combine(finding.kind, finding.status, finding.isFolded);
  if (finding.countsBlocks())
    return leakKeys(finding, kind);
  if (!finding.isAccess()) {
    const uint64_t release = llvm::hash_combine(kind, placeKey(released), released.type,
                                                finding.facts.cause, made.form.word());
    // A line that releases in the wrong form is wrong whichever blocks come to it.
    if (released.direct &&
        (finding.kind == Kind::MismatchedDealloc || finding.kind == Kind::WrongTypeDelete))
      return {release};
    return {llvm::hash_combine(release, placeKey(made), made.type,
                               placeKey(finding.event(FirstReleased)), finding.facts.region,
                               finding.symbol)};
  }
  const uint64_t object = llvm::hash_combine(
      kind, placeKey(made), made.type, finding.facts.variable, placeKey(finding.event(Declared)),
      finding.kind == Kind::UseAfterFree ? placeKey(released) : 0);
  Keys keys = {llvm::hash_combine(object, placeKey(finding.event(Accessed)))};
  if (finding.kind != Kind::Overlap && (finding.events[Allocated] || finding.events[Declared])) {
    uint64_t block = llvm::hash_combine(object, finding.bytes);
    for (const Frame *frame : trailOf(finding, Allocated))
      block = llvm::hash_combine(block, locationKey(*frame));
    keys.push_back(block);
  }
  return keys;
}

} // namespace heapwarden::report
