#include "tool/report/model/trail.h"

#include "tool/report/model/names.h"

#include "llvm/ADT/Hashing.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallSet.h"

namespace heapwarden::report {
namespace {

uint64_t functionKey(const Frame &frame) {
  const llvm::StringRef function = readable(frame.function);
  // An inlined lambda may have no other name than this.
  if (function.empty() || function == "operator()")
    return locationKey(frame);
  if (stem(function) == staticInitializer)
    return 0;
  return llvm::hash_combine(function, frame.file);
}

} // namespace

Trail trailOf(const Finding &finding, Role role) {
  const std::optional<Event> &event = finding.events[role];
  const bool isIncidental =
      role == Released && (finding.kind == Kind::Overrun || finding.kind == Kind::Underrun);
  if (!event || isIncidental || !llvm::is_contained(faultRoles, role))
    return {};
  const bool allSystem =
      llvm::all_of(event->stack, [](const Frame &frame) { return frame.origin == Origin::System; });
  Trail trail;
  llvm::SmallSet<uint64_t, 16> seen;
  for (const Frame &frame : event->stack)
    if ((allSystem || frame.origin != Origin::System) && seen.insert(functionKey(frame)).second)
      trail.push_back(&frame);
  // A release that was itself correct matters by its line alone.
  if (role == FirstReleased || (role == Released && finding.kind == Kind::UseAfterFree))
    trail.truncate(std::min<size_t>(trail.size(), 1));
  return trail;
}

uint64_t locationKey(const Frame &frame) {
  if (frame.file.empty())
    return llvm::hash_combine(frame.module, frame.function, frame.address);
  return llvm::hash_combine(frame.file, frame.line);
}

uint64_t lineKey(const Finding &finding) {
  return finding.place() ? locationKey(*finding.place()) : 0;
}

uint64_t slotKey(const Event &release, Facts::Number offset) {
  // One closing brace may destroy several containers.
  return llvm::hash_combine(locationKey(*release.place()), offset.value_or(-1),
                            offset ? "" : release.type);
}

} // namespace heapwarden::report
