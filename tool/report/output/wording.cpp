#include "tool/report/output/wording.h"

#include "tool/report/model/frames.h"
#include "tool/report/model/names.h"
#include "tool/support/files.h"
#include "tool/support/plain_text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/Path.h"

using llvm::StringRef;

namespace heapwarden::report {
namespace {

const Event &eventOf(const Finding &finding, Role role) {
  static const Event unknown;
  const std::optional<Event> &event = finding.events[role];
  return event ? *event : unknown;
}

std::string bytes(uint64_t count) { return counted(count, "byte"); }

std::string releaseOf(const Finding &finding) {
  const StringRef form = eventOf(finding, Released).form;
  return form.empty() ? "a call" : quoted(form);
}

/// The length of the array in a block, if its elements are known.
std::optional<int64_t> lengthOf(const Finding &finding) {
  const Event &made = eventOf(finding, Allocated);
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
  return eventOf(finding, Allocated).type.str() + "[" + (length ? std::to_string(*length) : "") +
         "]";
}

/// "'new Widget[10]'", "'malloc'", "std::vector of 'int'".
std::string makerOf(const Finding &finding) {
  const Event &made = eventOf(finding, Allocated);
  if (made.container.ends_with("string"))
    return quoted(made.container);
  if (made.container.ends_with("_shared") || made.container == "std::allocator")
    return quoted((made.container + "<" + made.type + ">").str());
  if (!made.container.empty())
    return "a " + made.container.str() + " of " + quoted(made.type);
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
  const Event &made = eventOf(finding, Allocated);
  const bool isObject = made.form == "new" && !made.type.empty() && made.container.empty();
  const char *noun = made.form == "new[]" ? "an array" : isObject ? "an object" : "a block";
  if (isObject && eventOf(finding, Released).form == "delete[]")
    noun = "a single object";
  return noun + (" made by " + makerOf(finding));
}

/// "int[10]", "a block of 13 bytes made by 'malloc'".
std::string sizedBlock(const Finding &finding) {
  if (lengthOf(finding))
    return arrayType(finding);
  return "a block of " + bytes(finding.bytes) + " made by " + makerOf(finding);
}

std::string wrongTypeMessage(const Finding &finding) {
  const Facts &facts = finding.facts;
  const StringRef as = eventOf(finding, Released).type;
  const std::string start = releaseOf(finding) + " releases ";
  const std::string base = as.empty() ? "a base class" : "its base " + quoted(as);
  const auto alignment = [](Facts::Number value) {
    return value.value_or(0) == 0 ? "the default alignment" : "alignment " + std::to_string(*value);
  };
  if (facts.cause == "void")
    return start + madeBlock(finding) + " through 'void *'";
  if (facts.cause == "array-through-base")
    return start + madeBlock(finding) + " through " + base;
  if (facts.cause == "second-base")
    return start + madeBlock(finding) + " through " +
           (as.empty() ? "a part of it" : "its part " + quoted(as)) +
           ", a member or a base without a virtual destructor";
  if (facts.cause == "incomplete")
    return start + madeBlock(finding) + " where its type is incomplete";
  if (facts.cause == "base")
    return start + madeBlock(finding) + " through " + base + ", which has no virtual destructor";
  if (facts.cause == "alignment")
    return start + madeBlock(finding) + " with " + alignment(facts.releasedAlignment) +
           ", but it has " + alignment(facts.alignment);
  std::string message = start + sizedBlock(finding) + " as " + (as.empty() ? "one" : quoted(as));
  return facts.releasedSize ? message + " of " + bytes(*facts.releasedSize) : message;
}

std::string invalidPointer(const Finding &finding) {
  const Facts &facts = finding.facts;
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
  if (facts.region == "stack")
    return "a pointer into the stack" + (!facts.thread ? ""
                                         : *facts.thread == 0
                                             ? " of the main thread"
                                             : " of thread " + std::to_string(*facts.thread));
  if (facts.region == "data" || facts.region == "bss")
    return "a pointer to " +
           (finding.symbol.empty() ? "a global variable" : "the global " + symbol) + module;
  if (facts.region == "constants")
    return "a pointer to " +
           (finding.symbol.empty() ? "a string literal or other constant"
                                   : "the constant " + symbol) +
           module;
  if (facts.region == "code")
    return "a pointer into the code" + module;
  return llvm::StringSwitch<std::string>(facts.region)
      .Case("heap", "a pointer into the heap where no block is")
      .Case("mapping", "a pointer into a mapping that is no part of the heap")
      .Case("unmapped", "a pointer to unmapped memory")
      .Default("a pointer that no allocation returned");
}

std::string accessMessage(const Finding &finding) {
  const Facts &facts = finding.facts;
  if (facts.seenBy == "released-pattern")
    return "use of a pointer that was read from " +
           (finding.events[Allocated] ? sizedBlock(finding) : "a block") + " after its release";
  const bool isRead = facts.access == "read";
  const int64_t offset = facts.offset.value_or(0), size = facts.accessSize.value_or(0),
                end = finding.bytes;
  std::string message = isRead ? "read" : "write";
  if (size > 0)
    message += " of " + bytes(size);
  if (const StringRef call = eventOf(finding, Accessed).form; !call.empty())
    message += " by " + quoted(call);
  const std::string block = sizedBlock(finding);
  const std::string after = finding.kind == Kind::UseAfterFree ? ", after its release" : "";
  const std::string towards = isRead ? " from " : " to ";
  if (!facts.offset)
    return message + (after.empty() ? " outside " : towards) + block + after;
  if (after.empty() && offset >= 0 && offset < end && offset + size > end)
    return message + " runs " + bytes(offset + size - end) + " past the end of " + block;
  if (lengthOf(finding)) {
    const int64_t element =
        llvm::divideFloorSigned(offset - facts.arrayCountBytes.value_or(0),
                                static_cast<int64_t>(eventOf(finding, Allocated).typeSize));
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
  const StringRef type = eventOf(finding, Allocated).type;
  if (const int64_t all = finding.facts.elements.value_or(1); all > 1)
    return skipped < all ? number(skipped) + " of its " + number(all) + " destructors did not run"
                         : "none of its " + number(all) + " destructors ran";
  return (type.empty() ? "its destructor" : "the destructor of " + quoted(type)) + " did not run";
}

} // namespace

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
           (eventOf(finding, Released).form.starts_with("realloc") ? " resizes " : " releases ") +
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
    return accessMessage(finding);
  case Kind::Leak:
  case Kind::Reachable:
    break;
  }
  return leakMessage(finding);
}

std::string adviceOf(const Finding &finding) {
  const Event &made = eventOf(finding, Allocated), &released = eventOf(finding, Released);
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
  const StringRef cause = finding.facts.cause;
  const std::string base = released.type.empty() ? "that class" : quoted(released.type);
  if (cause == "base")
    return "give " + base + " a virtual destructor";
  if (cause == "incomplete")
    return "include the definition of " + base;
  if (cause == "second-base")
    return "if " + base + " is a base, give it a virtual destructor";
  if (!made.type.empty() && (cause == "void" || cause == "array-through-base"))
    return "delete it through " + quoted(made.type.str() + " *");
  return "";
}

std::vector<std::string> notesOf(const Finding &finding) {
  const Facts &facts = finding.facts;
  std::vector<std::string> notes;
  if (const int64_t skipped = facts.destructorsSkipped.value_or(0); skipped > 0)
    notes.push_back(skippedDestructors(finding, skipped));
  if (facts.cause == "second-base" && facts.offset)
    notes.push_back("that part starts " + bytes(*facts.offset) + " into the object");
  if (const Event &made = eventOf(finding, Allocated);
      finding.kind == Kind::Overrun && finding.bytes > 0 && finding.bytes < made.typeSize)
    notes.push_back("the block is smaller than one " + quoted(made.type) + ", which has " +
                    bytes(made.typeSize));
  if (facts.siteAlsoMatches && eventOf(finding, Released).direct)
    notes.emplace_back("the same line also releases blocks that do match it");
  if (!finding.countsBlocks() && finding.count > 1)
    notes.push_back("this happened " + number(finding.count) + " times");
  if (finding.isAccess() && !finding.events[Accessed]) {
    notes.emplace_back("the damage was found later, so only the allocation is known");
    if (!finding.watchCommand.empty())
      notes.push_back("to name the writing line, run: " + finding.watchCommand.str());
  }
  return notes;
}

std::vector<LabelledEvent> eventsOf(const Finding &finding) {
  std::array<std::string, roles.size()> labels;
  labels[Accessed] = finding.facts.access == "read" ? "read here" : "written here";
  labels[Released] = finding.kind == Kind::DoubleFree ? "released again here" : "released here";
  labels[FirstReleased] = "first released here";
  labels[Allocated] = "allocated here, " + bytes(finding.bytes);
  std::vector<LabelledEvent> events;
  for (Role role : {Accessed, Released, FirstReleased, Allocated})
    if (const Event &event = eventOf(finding, role); !event.stack.empty())
      events.insert(&event == finding.mainEvent() ? events.begin() : events.end(),
                    {labels[role], &event});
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
