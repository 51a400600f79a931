#include "tool/report/output/wording.h"

#include "tool/report/model/frames.h"
#include "tool/report/model/names.h"
#include "tool/support/files.h"
#include "tool/support/plain_text.h"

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
  const StringRef form = finding.event(Released).form.word();
  return form.empty() ? "a call" : quoted(form);
}

/// The length of the array in a block, if its elements are known.
std::optional<int64_t> lengthOf(const Finding &finding) {
  const Event &made = finding.event(Allocated);
  if (made.type.empty() || made.typeSize == 0 || made.form == Form::New || !made.container.empty())
    return std::nullopt;
  if (finding.facts.elements)
    return finding.facts.elements;
  // A structure from malloc may as well be a header with a flexible array after it.
  if (made.form != Form::NewArray && !isFundamental(made.type) && !made.type.ends_with("*"))
    return std::nullopt;
  const uint64_t size = finding.bytes - finding.facts.arrayCountBytes.value_or(0);
  const bool isArray =
      size % made.typeSize == 0 && (made.form == Form::NewArray || size > made.typeSize);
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
  if (const Frame *place = made.place();
      place != made.site() && (made.typeFromCaller || made.form.release() == Form::Free))
    return quoted(withoutTemplateArguments(qualifiedName(place[-1].function))) +
           (made.type.empty() || made.type == "char" ? "" : " for " + quoted(made.type));
  // A library that makes an object for its caller says more by its function than by `malloc`.
  if (const Frame *site = made.site(); site && site != made.stack.data() && made.type.empty() &&
                                       site[-1].origin == Origin::Library &&
                                       !site[-1].function.empty())
    return quoted(withoutTemplateArguments(qualifiedName(site[-1].function)));
  if (made.form.empty())
    return made.type.empty() ? "an unknown call" : "an allocation of " + quoted(made.type);
  if (made.type.empty() || (made.type == "char" && made.form.release() == Form::Free))
    return quoted(functionOf(made));
  if (made.form == Form::NewArray)
    return quoted("new " + arrayType(finding));
  if (made.form == Form::New)
    return quoted("new " + made.type.str());
  return quoted(made.form.word()) + " for " + quoted(made.type);
}

/// "an array made by 'new Widget[10]'".
std::string madeBlock(const Finding &finding) {
  const Event &made = finding.event(Allocated);
  const bool isObject = made.form == Form::New && !made.type.empty() && made.container.empty();
  const char *noun = made.form == Form::NewArray ? "an array" : isObject ? "an object" : "a block";
  if (isObject && finding.event(Released).form == Form::DeleteArray)
    noun = "a single object";
  return noun + (" made by " + makerOf(finding));
}

/// "the local 'line'".
std::string variableOf(const Finding &finding) {
  const StringRef name = finding.facts.variable;
  if (finding.facts.region == Region::Stack)
    return !isStandIn(name)                                       ? "the local " + quoted(name)
           : name.empty() && finding.kind == Kind::UseAfterReturn ? "a local"
           : name.empty() && finding.kind != Kind::UseAfterScope  ? "a local of variable length"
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
  const StringRef call = finding.event(Accessed).form.word();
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
         : kind == Kind::UseAfterReturn ? ", after its function has returned"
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
  if (const StringRef call = finding.event(Accessed).form.word(); !call.empty())
    message += " by " + quoted(call);
  if (size < 0)
    message += " with the negative length " + std::to_string(size);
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
  if (after.empty() && offset >= 0 && offset < end && size < 0)
    return message + " runs past the end of " + block;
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

} // namespace

std::string leakMessage(const Finding &finding, bool hasOtherMakers) {
  std::string message = bytes(finding.bytes) + " in " + counted(finding.blocks, "block") +
                        " made by " + makerOf(finding) + (hasOtherMakers ? " and others" : "") +
                        (finding.bytes == 1 ? " is " : " are ");
  if (finding.kind == Kind::Reachable)
    return message + "still reachable";
  if (finding.cycle)
    return message + "leaked in an ownership cycle";
  if (finding.indirect)
    return message + "leaked indirectly";
  return message + (finding.owners.empty() ? "leaked" : "leaked by a faulty release");
}

std::string makerOfBlocks(const Event &allocated) {
  Finding blocks;
  blocks.events[Allocated] = allocated;
  return makerOf(blocks);
}

std::string messageOf(const Finding &finding) {
  switch (finding.kind) {
  case Kind::MismatchedDealloc:
    return releaseOf(finding) +
           (finding.event(Released).form.resizes() ? " resizes " : " releases ") +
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
  case Kind::UseAfterReturn:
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
  case Kind::UseAfterReturn:
    return "A local is read or written after its function has returned";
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

std::string locationOf(const Frame &frame, StringRef folder) {
  if (frame.file.empty())
    return llvm::sys::path::filename(frame.module).str() + (frame.module.empty() ? "0x" : "+0x") +
           llvm::utohexstr(frame.address, /*LowerCase=*/true);
  return relativeTo(folder, frame.file).str() +
         (frame.line ? ":" + std::to_string(frame.line) : "");
}

} // namespace heapwarden::report
