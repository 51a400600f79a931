#include "tool/report/model/finding.h"

#include "tool/report/model/names.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/StringSaver.h"

namespace heapwarden::report {

llvm::StringRef intern(llvm::StringRef text) {
  static llvm::BumpPtrAllocator memory;
  static llvm::UniqueStringSaver pool(memory);
  return pool.save(text);
}

const Frame *Event::place() const {
  const Frame *frame = site();
  while (frame && frame->isWrapper && frame != &stack.back())
    ++frame;
  return frame;
}

llvm::StringRef Event::calleeOf(const Frame &frame) const {
  return &frame == stack.data() || (direct && &frame == site()) ? form.word().rtrim("[]")
                                                                : stem((&frame)[-1].function);
}

const Frame *Event::site() const {
  for (Origin origin : {Origin::User, Origin::Library})
    for (const Frame &frame : stack)
      if (frame.origin == origin)
        return &frame;
  return stack.empty() ? nullptr : &stack.front();
}

std::optional<Kind> kindNamed(llvm::StringRef name) {
  return protocol::parseWord<Kind>(name.lower());
}

const Event &Finding::event(Role role) const {
  static const Event unknown;
  const std::optional<Event> &known = events[role];
  return known ? *known : unknown;
}

const Event *Finding::mainEvent() const {
  const bool aboutBlock = countsBlocks() || kind == Kind::Overrun || kind == Kind::Underrun;
  for (Role role : {Accessed, aboutBlock ? Allocated : Released, Allocated, Released})
    if (const std::optional<Event> &event = events[role]; event && !event->stack.empty())
      return &*event;
  return nullptr;
}

const Frame *Finding::place() const {
  const Event *event = mainEvent();
  return event ? event->place() : nullptr;
}

void relink(std::vector<Finding> &findings, const std::vector<unsigned> &newIndex) {
  for (Finding &finding : findings) {
    for (unsigned &owner : finding.owners)
      owner = newIndex[owner];
    llvm::sort(finding.owners);
    finding.owners.erase(llvm::unique(finding.owners), finding.owners.end());
    if (finding.cycle)
      finding.cycle = newIndex[*finding.cycle];
    if (finding.follows)
      finding.follows = newIndex[*finding.follows];
  }
}

void append(std::vector<Finding> &findings, std::vector<Finding> more) {
  const auto moved = llvm::seq<unsigned>(findings.size(), findings.size() + more.size());
  relink(more, {moved.begin(), moved.end()});
  if (findings.empty())
    findings = std::move(more);
  else
    llvm::move(more, std::back_inserter(findings));
}

} // namespace heapwarden::report
