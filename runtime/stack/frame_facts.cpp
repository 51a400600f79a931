#include "runtime/stack/frame_facts.h"

#include "runtime/platform/own_memory.h"
#include "runtime/stack/modules.h"

#include <array>

namespace heapwarden {
namespace {

constexpr unsigned cacheBits = 12;
using Cache = std::array<FrameFacts, size_t{1} << cacheBits>;
constinit Cache *cache = nullptr;

/// Whether `bytes` is a whole number of words, more than none, that fits in `bits`.
bool fitsAsWords(int64_t bytes, unsigned bits) {
  return bytes > 0 && bytes % 8 == 0 && bytes / 8 >> bits == 0;
}

Shortcut shortcutFor(const FrameRules &rules) {
  const RegisterRule cfa = rules.cfa;
  const RegisterRule returnAddress = rules.registers[ProgramCounter];
  const RegisterRule fp = rules.registers[FramePointer];
  if (returnAddress.kind == RegisterRule::Undefined)
    return {Shortcut::Outermost, 0, 0};
  const bool hasPlainCfa = cfa.kind == RegisterRule::FromRegister &&
                           (cfa.base == StackPointer || cfa.base == FramePointer) &&
                           fitsAsWords(cfa.value, Shortcut::wordBits);
  const bool hasPlainFp =
      fp.kind == RegisterRule::Unchanged ||
      (fp.kind == RegisterRule::AtOffset && fitsAsWords(-int64_t{fp.value}, Shortcut::fpSlotBits));
  const bool hasPlainReturn = returnAddress.kind == RegisterRule::AtOffset &&
                              returnAddress.value == static_cast<int32_t>(returnAddressSlot(0));
  if (rules.isSignalFrame || !hasPlainCfa || !hasPlainFp || !hasPlainReturn)
    return {Shortcut::General, 0, 0};
  if (cfa.base == FramePointer && cfa.value == chainedFrameBytes && fp.value == -chainedFrameBytes)
    return {Shortcut::Chained, 0, 0};
  return {cfa.base == StackPointer ? Shortcut::FromSp : Shortcut::FromFp,
          static_cast<uint32_t>(cfa.value / 8), static_cast<uint32_t>(-fp.value / 8)};
}

FrameFacts learnFacts(Address pc, uint32_t stackId) {
  FrameFacts facts{pc};
  if (!enrolModuleAt(pc - 1, stackId))
    return facts;
  const std::optional<FrameRules> rules = frameRulesAt(pc);
  if (rules) {
    facts.function = rules->function;
    facts.shortcut = shortcutFor(*rules);
  }
  return facts;
}

} // namespace

FrameFacts factsOf(Address pc, uint32_t stackId) {
  if (!cache)
    cache = static_cast<Cache *>(allocatePermanent(sizeof(Cache)));
  if (!cache || !pc)
    return learnFacts(pc, stackId);
  FrameFacts &cached = (*cache)[hashSlot(pc, cacheBits)];
  if (cached.pc != pc)
    cached = learnFacts(pc, stackId);
  return cached;
}

void forgetFactsIn(Range pages) {
  if (!cache)
    return;
  for (FrameFacts &facts : *cache)
    if (pages.contains(facts.pc))
      facts = {};
}

} // namespace heapwarden
