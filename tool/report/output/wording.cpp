#include "tool/report/output/wording.h"

#include "tool/report/model/frames.h"
#include "tool/report/model/names.h"
#include "tool/support/files.h"
#include "tool/support/plain_text.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/Path.h"

#include <csignal>
#include <cstring>

using llvm::StringRef;

namespace heapwarden::report {
namespace {

std::string bytes(uint64_t count) { return counted(count, "byte"); }

std::string releaseOf(const Finding &finding) {
  const StringRef form = finding.event(Released).form;
  return form.empty() ? "a call" : quoted(form);
}

/// The length of the array in a block, if its elements are known.
std::optional<int64_t> lengthOf(const Finding &finding) {
  const Event &made = finding.event(Allocated);
  if (made.type.empty() || made.typeSize == 0 || made.form == "new" || !made.container.empty())
    return std::nullopt;
  if (finding.facts.elements)
    return finding.facts.elements;
  // A structure from malloc may as well be a header with a flexible array after it.
  if (made.form != "new[]" && !isFundamental(made.type) && !made.type.ends_with("*"))
    return std::nullopt;
  const uint64_t size = finding.bytes - finding.facts.arrayCountBytes.value_or(0);
  const bool isArray = size % made.typeSize == 0 && (made.form == "new[]" || size > made.typeSize);
  return isArray && size <= finding.bytes ? std::optional<int64_t>(size / made.typeSize)
                                          : std::nullopt;
}

std::string arrayType(const Finding &finding) {
  const std::optional<int64_t> length = finding.countsBlocks() ? std::nullopt : lengthOf(finding);
  return finding.event(Allocated).type.str() + "[" + (length ? std::to_string(*length) : "") + "]";
}

/// "'new Widget[10]'", "'malloc'", "std::vector of 'int'".
std::string makerOf(const Finding &finding) {
  const Event &made = finding.event(Allocated);
  if (made.container.ends_with("string"))
    return quoted(made.container);
  if (made.container.ends_with("_shared") || made.container == "std::allocator")
    return quoted((made.container + "<" + made.type + ">").str());
  if (!made.container.empty())
    return "a " + made.container.str() + " of " + quoted(made.type);
  if (const Frame *place = made.place(); place != made.site() && releaseFor(made.form) == "free")
    return quoted(withoutTemplateArguments(qualifiedName(place[-1].function))) +
           (made.type.empty() || made.type == "char" ? "" : " for " + quoted(made.type));
  if (made.form.empty())
    return made.type.empty() ? "an unknown call" : "an allocation of " + quoted(made.type);
  if (made.type.empty() || (made.type == "char" && releaseFor(made.form) == "free"))
    return quoted(functionOf(made));
  if (made.form == "new[]")
    return quoted("new " + arrayType(finding));
  if (made.form == "new")
    return quoted("new " + made.type.str());
  return quoted(made.form) + " for " + quoted(made.type);
}

/// "an array made by 'new Widget[10]'".
std::string madeBlock(const Finding &finding) {
  const Event &made = finding.event(Allocated);
  const bool isObject = made.form == "new" && !made.type.empty() && made.container.empty();
  const char *noun = made.form == "new[]" ? "an array" : isObject ? "an object" : "a block";
  if (isObject && finding.event(Released).form == "delete[]")
    noun = "a single object";
  return noun + (" made by " + makerOf(finding));
}

/// "the local 'line'".
std::string variableOf(const Finding &finding) {
  const StringRef name = finding.facts.variable;
  if (finding.facts.region == Region::Stack)
    return !isStandIn(name)                                      ? "the local " + quoted(name)
           : name.empty() && finding.kind != Kind::UseAfterScope ? "a local of variable length"
                                                                 : "a temporary";
  if (name.starts_with("*.LC") || name.starts_with(".str") || name == "<string literal>")
    return "a string literal";
  return isStandIn(name) ? "a global" : "the global " + quoted(name);
}

/// "int[10]", "a block of 13 bytes made by 'malloc'", "the local 'line' of 80 bytes".
std::string sizedBlock(const Finding &finding) {
  if (finding.isOfVariable())
    return variableOf(finding) + (finding.bytes ? " of " + bytes(finding.bytes) : "");
  if (lengthOf(finding))
    return arrayType(finding);
  return "a block of " + bytes(finding.bytes) + " made by " + makerOf(finding);
}

std::string wrongTypeMessage(const Finding &finding) {
  const Facts &facts = finding.facts;
  const StringRef as = finding.event(Released).type;
  const std::string start = releaseOf(finding) + " releases ";
  const std::string base = as.empty() ? "a base class" : "its base " + quoted(as);
  const auto alignment = [](Facts::Number value) {
    return value.value_or(0) == 0 ? "the default alignment" : "alignment " + std::to_string(*value);
  };
  if (facts.cause == Cause::Void)
    return start + madeBlock(finding) + " through 'void *'";
  if (facts.cause == Cause::ArrayThroughBase)
    return start + madeBlock(finding) + " through " + base;
  if (facts.cause == Cause::SecondBase)
    return start + madeBlock(finding) + " through " +
           (as.empty() ? "a part of it" : "its part " + quoted(as)) +
           ", a member or a base without a virtual destructor";
  if (facts.cause == Cause::Incomplete)
    return start + madeBlock(finding) + " where its type is incomplete";
  if (facts.cause == Cause::Base)
    return start + madeBlock(finding) + " through " + base + ", which has no virtual destructor";
  if (facts.cause == Cause::Alignment)
    return start + madeBlock(finding) + " with " + alignment(facts.releasedAlignment) +
           ", but it has " + alignment(facts.alignment);
  std::string message = start + sizedBlock(finding) + " as " + (as.empty() ? "one" : quoted(as));
  return facts.releasedSize ? message + " of " + bytes(*facts.releasedSize) : message;
}

std::string invalidPointer(const Finding &finding) {
  const Facts &facts = finding.facts;
  if (facts.cause == Cause::NeverSet)
    return "a pointer that was never set";
  if (finding.events[Allocated]) {
    const int64_t offset = facts.offset.value_or(0), size = finding.bytes;
    const std::string where = offset < 0       ? bytes(-offset) + " before "
                              : offset < size  ? bytes(offset) + " into "
                              : offset == size ? "just past the end of "
                                               : bytes(offset - size) + " past the end of ";
    return "a pointer " + where + sizedBlock(finding);
  }
  const std::string module =
      finding.module.empty() ? "" : " in " + quoted(llvm::sys::path::filename(finding.module));
  const std::string symbol = quoted(readable(finding.symbol));
  if (facts.region == Region::Stack)
    return "a pointer into the stack" + (!facts.thread ? ""
                                         : *facts.thread == 0
                                             ? " of the main thread"
                                             : " of thread " + std::to_string(*facts.thread));
  if (facts.region == Region::Data || facts.region == Region::Bss)
    return "a pointer to " +
           (finding.symbol.empty() ? "a global variable" : "the global " + symbol) + module;
  if (facts.region == Region::Constants)
    return "a pointer to " +
           (finding.symbol.empty() ? "a string literal or other constant"
                                   : "the constant " + symbol) +
           module;
  if (facts.region == Region::Code)
    return "a pointer into the code" + module;
  if (facts.region == Region::Heap)
    return "a pointer into the heap where no block is";
  if (facts.region == Region::Mapping)
    return "a pointer into a mapping that is no part of the heap";
  return facts.region == Region::Unmapped ? "a pointer to unmapped memory"
                                          : "a pointer that no allocation returned";
}

std::string overlapMessage(const Finding &finding) {
  const StringRef call = finding.event(Accessed).form;
  const int64_t size = finding.facts.accessSize.value_or(0);
  std::string message = (call.empty() ? "a call" : quoted(call)) + " copies " +
                        (size > 0 ? bytes(size) + " " : "") + "between ranges that overlap";
  if (const Facts::Number distance = finding.facts.sourceOffset)
    message += *distance == 0 ? ": the source is the destination"
                              : ": the source starts " + bytes(std::abs(*distance)) +
                                    (*distance < 0 ? " before" : " after") + " the destination";
  return message;
}

/// What is wrong with an access that stays within its object.
const char *lateness(Kind kind) {
  return kind == Kind::UseAfterFree     ? ", after its release"
         : kind == Kind::UseAfterScope  ? ", after the end of its scope"
         : kind == Kind::UseAfterPoison ? ", which the program has poisoned"
                                        : "";
}

std::string accessMessage(const Finding &finding) {
  const Facts &facts = finding.facts;
  if (facts.seenBy == SeenBy::ReleasedPattern)
    return "use of a pointer that was read from " +
           (finding.events[Allocated] ? sizedBlock(finding) : "a block") + " after its release";
  const bool isRead = facts.access == Access::Read;
  const int64_t offset = facts.offset.value_or(0), size = facts.accessSize.value_or(0),
                end = finding.bytes;
  std::string message = isRead ? "read" : "write";
  if (size > 0)
    message += " of " + bytes(size);
  if (const StringRef call = finding.event(Accessed).form; !call.empty())
    message += " by " + quoted(call);
  const std::string block = sizedBlock(finding);
  const std::string after = lateness(finding.kind);
  const std::string towards = isRead ? " from " : " to ";
  if (facts.index && facts.indexLimit)
    return message + " at index " + std::to_string(*facts.index) + " of " +
           counted(*facts.indexLimit, "element") +
           (finding.events[Allocated] ? ", in " + block : "");
  if (!finding.events[Allocated] && !finding.isOfVariable())
    return message + (after.empty() ? " outside its object" : towards + "memory" + after);
  if (!facts.offset)
    return message + (after.empty() ? " outside " : towards) + block + after;
  if (after.empty() && offset >= 0 && offset < end && offset + size > end)
    return message + " runs " + bytes(offset + size - end) + " past the end of " + block;
  if (lengthOf(finding)) {
    const int64_t element =
        llvm::divideFloorSigned(offset - facts.arrayCountBytes.value_or(0),
                                static_cast<int64_t>(finding.event(Allocated).typeSize));
    return message + towards + "element " + std::to_string(element) + " of " + block + after;
  }
  if (!after.empty() || (offset >= 0 && offset < end))
    return message + " at offset " + std::to_string(offset) + " of " + block + after;
  if (offset < 0)
    return message + " starts " + bytes(-offset) + " before " + block;
  return message + (offset == end ? " just" : " starts " + bytes(offset - end)) +
         " past the end of " + block;
}

std::string leakMessage(const Finding &finding) {
  std::string message = bytes(finding.bytes) + " in " + counted(finding.blocks, "block") +
                        " made by " + makerOf(finding) + (finding.bytes == 1 ? " is " : " are ");
  if (finding.kind == Kind::Reachable)
    return message + "still reachable";
  if (finding.cycle)
    return message + "leaked in an ownership cycle";
  if (finding.indirect)
    return message + "leaked indirectly";
  return message + (finding.owners.empty() ? "leaked" : "leaked by a faulty release");
}

std::string skippedDestructors(const Finding &finding, int64_t skipped) {
  const StringRef type = finding.event(Allocated).type;
  if (const int64_t all = finding.facts.elements.value_or(1); all > 1)
    return skipped < all ? number(skipped) + " of its " + number(all) + " destructors did not run"
                         : "none of its " + number(all) + " destructors ran";
  return (type.empty() ? "its destructor" : "the destructor of " + quoted(type)) + " did not run";
}

/// The sentence about a stale pointer, up to the name of what holds it.
std::string holderPart(const Finding &finding) {
  const int64_t offset = finding.facts.holderOffset.value_or(0);
  return "a stale pointer is kept " +
         (offset == 0 ? "in " : "at offset " + std::to_string(offset) + " of ");
}

std::string labelOf(const Finding &finding, Role role) {
  const Event &event = finding.event(role);
  switch (role) {
  case Allocated:
    return "allocated here, " + bytes(finding.bytes);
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
    return holderPart(finding) +
           (event.type.empty() ? "the block"
            : event.container.empty() || event.container.ends_with("_shared")
                ? "the " + quoted(event.type)
                : "the " + event.container.str() + " of " + quoted(event.type)) +
           " allocated here";
  case Started:
    break;
  }
  return "its thread was started here";
}

} // namespace

std::string makerOfBlocks(const Event &allocated) {
  Finding blocks;
  blocks.events[Allocated] = allocated;
  return makerOf(blocks);
}

StringRef releaseFor(StringRef form) {
  return form == "new" ? "delete" : form == "new[]" ? "delete[]" : "free";
}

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

std::string messageOf(const Finding &finding) {
  switch (finding.kind) {
  case Kind::MismatchedDealloc:
    return releaseOf(finding) +
           (finding.event(Released).form.starts_with("realloc") ? " resizes " : " releases ") +
           madeBlock(finding);
  case Kind::WrongTypeDelete:
    return wrongTypeMessage(finding);
  case Kind::DoubleFree:
    return releaseOf(finding) + " releases " +
           (finding.events[Allocated] ? madeBlock(finding) : "a block") + " a second time";
  case Kind::InvalidFree:
    return releaseOf(finding) + " is given " + invalidPointer(finding);
  case Kind::Overrun:
  case Kind::Underrun:
  case Kind::UseAfterFree:
  case Kind::UseAfterScope:
  case Kind::UseAfterPoison:
    return accessMessage(finding);
  case Kind::Overlap:
    return overlapMessage(finding);
  case Kind::Leak:
  case Kind::Reachable:
    break;
  }
  return leakMessage(finding);
}

std::string messageOf(const Crash &crash) {
  const char *name = sigabbrev_np(static_cast<int>(crash.signal));
  std::string message =
      "the process crashed with " +
      (name ? std::string("SIG") + name : "signal " + std::to_string(crash.signal));
  if (!crash.address.empty())
    message += " at address " + crash.address.str();
  if (crash.stackOverflow)
    return message + ": its stack overflowed";
  return crash.cause == Cause::NeverSet ? message + ": it used a pointer that was never set"
                                        : message;
}

StringRef descriptionOf(Kind kind) {
  switch (kind) {
  case Kind::MismatchedDealloc:
    return "A block is released in a form that does not match its allocation";
  case Kind::WrongTypeDelete:
    return "An object is deleted as another type than it was made";
  case Kind::DoubleFree:
    return "A block is released twice";
  case Kind::InvalidFree:
    return "A pointer that no allocation returned is released";
  case Kind::Overrun:
    return "Memory past the end of a block or a variable is read or written";
  case Kind::Underrun:
    return "Memory before the start of a block or a variable is read or written";
  case Kind::UseAfterFree:
    return "A released block is read or written";
  case Kind::UseAfterScope:
    return "A local is read or written after the end of its scope";
  case Kind::UseAfterPoison:
    return "Memory that the program has poisoned is read or written";
  case Kind::Overlap:
    return "The source and the destination of a copy overlap";
  case Kind::Leak:
    return "A block is never released, and nothing points to it";
  case Kind::Reachable:
    break;
  }
  return "A block is never released, and is still reachable";
}

std::string adviceOf(const Finding &finding) {
  if (const StringRef call = finding.event(Accessed).form; finding.kind == Kind::Overlap)
    return call.starts_with("w") ? "use 'wmemmove'" : "use 'memmove'";
  const Event &made = finding.event(Allocated), &released = finding.event(Released);
  if (finding.kind == Kind::MismatchedDealloc && !made.form.empty()) {
    const StringRef right = releaseFor(made.form), pointer = smartPointerOf(released);
    if (released.form.starts_with("realloc"))
      return "allocate with 'malloc', or use 'std::vector'";
    if (pointer.empty())
      return "use " + quoted(right);
    if (right == "free")
      return "give the " + quoted(pointer) + " a deleter that calls 'free'";
    return "use " + quoted((pointer + "<" + (made.type.empty() ? "T" : made.type) +
                            (right == "delete[]" ? "[]>" : ">"))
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
    notes.push_back("that part starts " + bytes(*facts.offset) + " into the object");
  if (const Event &made = finding.event(Allocated);
      finding.kind == Kind::Overrun && finding.bytes > 0 && finding.bytes < made.typeSize)
    notes.push_back("the block is smaller than one " + quoted(made.type) + ", which has " +
                    bytes(made.typeSize));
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
  for (Role role : {Accessed, Released, FirstReleased, Allocated, Declared, Holder, Started})
    if (const Event &event = finding.event(role); !event.stack.empty())
      events.insert(&event == finding.mainEvent() ? events.begin() : events.end(),
                    {labelOf(finding, role), role, &event});
  return events;
}

std::string locationOf(const Frame &frame, StringRef folder) {
  if (frame.file.empty())
    return llvm::sys::path::filename(frame.module).str() + (frame.module.empty() ? "0x" : "+0x") +
           llvm::utohexstr(frame.address, /*LowerCase=*/true);
  return relativeTo(folder, frame.file).str() +
         (frame.line ? ":" + std::to_string(frame.line) : "");
}

} // namespace heapwarden::report
