#include "tool/report/output/notes.h"

#include "tool/report/model/names.h"
#include "tool/support/plain_text.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Support/Path.h"

using llvm::StringRef;

namespace heapwarden::report {
namespace {

std::string skippedDestructors(const Finding &finding, int64_t skipped) {
  const StringRef type = finding.event(Allocated).type;
  if (const int64_t all = finding.facts.elements.value_or(1); all > 1)
    return skipped < all ? number(skipped) + " of its " + number(all) + " destructors did not run"
                         : "none of its " + number(all) + " destructors ran";
  return (type.empty() ? "its destructor" : "the destructor of " + quoted(type)) + " did not run";
}

std::string placeInHolder(const Finding &finding) {
  const int64_t offset = finding.facts.holderOffset.value_or(0);
  return offset == 0 ? "in " : "at offset " + std::to_string(offset) + " of ";
}

/// The sentence about a stale pointer, up to the name of what holds it.
std::string holderPart(const Finding &finding) {
  return "a stale pointer is kept " + placeInHolder(finding);
}

std::string holderOf(const Event &event) {
  if (event.type.empty())
    return "the block";
  return "the " + (event.isInContainer() ? event.container.str() + " of " : "") +
         quoted(event.type);
}

std::string labelOf(const Finding &finding, Role role) {
  const Event &event = finding.event(role);
  switch (role) {
  case Allocated:
    return "allocated here, " + counted(finding.bytes, "byte");
  case Released:
    return finding.kind == Kind::DoubleFree ? "released again here" : "released here";
  case FirstReleased:
    return "first released here";
  case Accessed:
    return finding.kind == Kind::Overlap          ? "copied here"
           : finding.facts.access == Access::Read ? "read here"
                                                  : "written here";
  case Declared:
    return finding.facts.region != Region::Stack || (!finding.facts.variable.empty() &&
                                                     event.source.contains(finding.facts.variable))
               ? "declared here"
               : "it belongs to this function";
  case Holder:
    return holderPart(finding) + holderOf(event) + " allocated here";
  case HolderReleased:
    return "the last pointer seen was " + placeInHolder(finding) + holderOf(event) +
           " released here";
  case Started:
    break;
  }
  return "its thread was started here";
}

} // namespace

StringRef smartPointerOf(const Event &release) {
  StringRef found;
  for (const Frame &frame : release.stack) {
    if (frame.origin != Origin::System)
      break;
    if (frame.function.contains("shared_ptr") || frame.file.contains("shared_ptr"))
      return "std::shared_ptr";
    if (frame.function.contains("default_delete") || frame.file.ends_with("unique_ptr.h"))
      found = "std::unique_ptr";
  }
  return found;
}

std::string adviceOf(const Finding &finding) {
  if (const StringRef call = finding.event(Accessed).form.word(); finding.kind == Kind::Overlap)
    return call.starts_with("w") ? "use 'wmemmove'" : "use 'memmove'";
  const Event &made = finding.event(Allocated), &released = finding.event(Released);
  if (finding.kind == Kind::MismatchedDealloc && !made.form.empty()) {
    const Form right = made.form.release();
    const StringRef pointer = smartPointerOf(released);
    if (released.form.resizes())
      return "allocate with 'malloc', or use 'std::vector'";
    if (pointer.empty())
      return "use " + quoted(wordFor(right));
    if (right == Form::Free)
      return "give the " + quoted(pointer) + " a deleter that calls 'free'";
    return "use " + quoted((pointer + "<" + (made.type.empty() ? "T" : made.type) +
                            (right == Form::DeleteArray ? "[]>" : ">"))
                               .str());
  }
  if (finding.kind != Kind::WrongTypeDelete)
    return "";
  const std::optional<Cause> cause = finding.facts.cause;
  const std::string base = released.type.empty() ? "that class" : quoted(released.type);
  if (cause == Cause::Base)
    return "give " + base + " a virtual destructor";
  if (cause == Cause::Incomplete)
    return "include the definition of " + base;
  if (cause == Cause::SecondBase)
    return "if " + base + " is a base, give it a virtual destructor";
  if (!made.type.empty() && (cause == Cause::Void || cause == Cause::ArrayThroughBase))
    return "delete it through " + quoted(made.type.str() + " *");
  return "";
}

std::vector<std::string> notesOf(const Finding &finding) {
  const Facts &facts = finding.facts;
  std::vector<std::string> notes;
  if (const int64_t skipped = facts.destructorsSkipped.value_or(0); skipped > 0)
    notes.push_back(skippedDestructors(finding, skipped));
  if (facts.cause == Cause::SecondBase && facts.offset)
    notes.push_back("that part starts " + counted(*facts.offset, "byte") + " into the object");
  if (const Event &made = finding.event(Allocated);
      finding.kind == Kind::Overrun && finding.bytes > 0 && finding.bytes < made.typeSize)
    notes.push_back("the block is smaller than one " + quoted(made.type) + ", which has " +
                    counted(made.typeSize, "byte"));
  if (facts.siteAlsoMatches && finding.event(Released).direct)
    notes.emplace_back("the same line also releases blocks that do match it");
  if (!finding.countsBlocks() && finding.count > 1)
    notes.push_back("this happened " + number(finding.count) + " times");
  if (!finding.holderModule.empty())
    notes.push_back(holderPart(finding) +
                    (finding.holderSymbol.empty()
                         ? "a global of " + quoted(llvm::sys::path::filename(finding.holderModule))
                         : "the global " + quoted(readable(finding.holderSymbol))));
  if (finding.baselineBlocks)
    notes.push_back("it has grown from " + counted(finding.baselineBlocks, "block") +
                    " in the baseline");
  llvm::SmallSetVector<StringRef, 2> stripped;
  for (Role role : faultRoles)
    for (const Frame &frame : finding.event(role).stack)
      if (frame.isStripped && frame.origin != Origin::System && stripped.insert(frame.module))
        notes.push_back(quoted(llvm::sys::path::filename(frame.module)) +
                        " is stripped, so its frames lack lines and most names");
  if (finding.isAccess() && !finding.events[Accessed]) {
    notes.emplace_back("the damage was found later, so only the allocation is known");
    if (!finding.watchCommand.empty())
      notes.push_back("to name the writing line, run: " + finding.watchCommand.str());
  }
  return notes;
}

std::vector<LabelledEvent> eventsOf(const Finding &finding) {
  std::vector<LabelledEvent> events;
  for (Role role :
       {Accessed, Released, FirstReleased, Allocated, Declared, Holder, HolderReleased, Started})
    if (const Event &event = finding.event(role); !event.stack.empty())
      events.insert(&event == finding.mainEvent() ? events.begin() : events.end(),
                    {labelOf(finding, role), role, &event});
  return events;
}

} // namespace heapwarden::report
