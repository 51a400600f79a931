#include "runtime/stack/frame_rules.h"

#include "runtime/stack/dwarf_reader.h"

namespace heapwarden {
namespace {

/// DW_CFA_*. The first three carry an operand in their low six bits.
enum Opcode : uint8_t {
  AdvanceLoc = 0x40,
  Offset = 0x80,
  Restore = 0xc0,
  Nop = 0x00,
  SetLoc,
  AdvanceLoc1,
  AdvanceLoc2,
  AdvanceLoc4,
  OffsetExtended,
  RestoreExtended,
  Undefined,
  SameValue,
  InRegister,
  RememberState,
  RestoreState,
  DefCfa,
  DefCfaRegister,
  DefCfaOffset,
  DefCfaExpression,
  Expression,
  OffsetExtendedSf,
  DefCfaSf,
  DefCfaOffsetSf,
  ValExpression = 0x16,
  GnuArgsSize = 0x2e,
};

/// What a CIE says for all its functions.
struct Common {
  uint64_t codeUnit = 1;
  int64_t dataUnit = 0;
  uint8_t pointerEncoding = 0;
  bool hasAugmentationData = false;
  bool isSignalFrame = false;
};

DwarfReader entryAt(const UnwindTable &table, Address entry) {
  DwarfReader reader(entry, table.readable);
  return reader.take(reader.fixed<uint32_t>());
}

/// Searches the sorted pairs of (function, FDE) in the one encoding that linkers write.
Address findDescription(const UnwindTable &table, Address pc) {
  constexpr uint8_t fourBytesFromHeader = 0x3b;
  DwarfReader header(table.header, table.readable);
  const uint8_t version = header.byte();
  const uint8_t sectionEncoding = header.byte();
  const uint8_t countEncoding = header.byte();
  if (version != 1 || header.byte() != fourBytesFromHeader)
    return 0;
  header.pointer(sectionEncoding);
  size_t count = header.pointer(countEncoding);
  Address found = 0;
  for (size_t first = 0; count && header.ok();) {
    const size_t half = count / 2;
    DwarfReader pair(header.position() + 8 * (first + half), table.readable);
    if (table.header + pair.fixed<int32_t>() <= pc) {
      found = table.header + pair.fixed<int32_t>();
      first += half + 1;
      count -= half + 1;
    } else {
      count = half;
    }
  }
  return found;
}

/// Leaves `cie` at its initial instructions.
Common readCommon(DwarfReader &cie) {
  Common common;
  if (cie.fixed<uint32_t>() != 0)
    cie.fail();
  const uint8_t version = cie.byte();
  DwarfReader letters = cie;
  while (cie.byte()) {
  }
  common.codeUnit = cie.unsignedNumber();
  common.dataUnit = cie.signedNumber();
  if ((version == 1 ? cie.byte() : cie.unsignedNumber()) != ProgramCounter)
    cie.fail();
  common.hasAugmentationData = letters.byte() == 'z';
  if (!common.hasAugmentationData)
    return common;
  DwarfReader data = cie.take(cie.unsignedNumber());
  while (const uint8_t letter = letters.byte()) {
    if (letter == 'R')
      common.pointerEncoding = data.byte();
    else if (letter == 'P')
      data.pointer(data.byte());
    else if (letter == 'L')
      data.byte();
    else if (letter == 'S')
      common.isSignalFrame = true;
  }
  return common;
}

class Interpreter {
public:
  Interpreter(const Common &common, FrameRules &rules, Address pc)
      : common(common), rules(rules), location(rules.function), pc(pc) {}

  bool run(DwarfReader code) {
    while (code.more() && location <= pc)
      execute(code);
    return code.ok();
  }

  void keepAsInitial() { initial = rules; }

private:
  RegisterRule &ruleOf(uint64_t number) {
    return number < RegisterCount ? rules.registers[number] : ignored;
  }
  int32_t scaled(uint64_t units) const { return static_cast<int32_t>(units * common.dataUnit); }
  void advance(uint64_t units) { location += units * common.codeUnit; }
  void restore(uint64_t number) { ruleOf(number) = initial.registers[number % RegisterCount]; }

  static RegisterRule fromRegister(uint64_t number, int32_t offset) {
    if (number >= RegisterCount)
      return {RegisterRule::Undefined};
    return {RegisterRule::FromRegister, static_cast<uint8_t>(number), offset};
  }

  RegisterRule expression(RegisterRule::Kind kind, DwarfReader &code) const {
    const auto distance = static_cast<int32_t>(code.position() - rules.table.header);
    code.skip(code.unsignedNumber());
    return {kind, 0, distance};
  }

  void executeOnRegister(uint8_t opcode, uint64_t number, DwarfReader &code) {
    switch (opcode) {
    case Offset:
    case OffsetExtended:
      ruleOf(number) = {RegisterRule::AtOffset, 0, scaled(code.unsignedNumber())};
      break;
    case OffsetExtendedSf:
      ruleOf(number) = {RegisterRule::AtOffset, 0, scaled(code.signedNumber())};
      break;
    case Restore:
    case RestoreExtended:
      restore(number);
      break;
    case Undefined:
      ruleOf(number) = {RegisterRule::Undefined};
      break;
    case SameValue:
      ruleOf(number) = {};
      break;
    case InRegister:
      ruleOf(number) = fromRegister(code.unsignedNumber(), 0);
      break;
    case Expression:
      ruleOf(number) = expression(RegisterRule::AtExpression, code);
      break;
    case ValExpression:
      ruleOf(number) = expression(RegisterRule::FromExpression, code);
      break;
    case DefCfa:
      rules.cfa = fromRegister(number, static_cast<int32_t>(code.unsignedNumber()));
      break;
    case DefCfaSf:
      rules.cfa = fromRegister(number, scaled(code.signedNumber()));
      break;
    case DefCfaRegister:
      rules.cfa = fromRegister(number, rules.cfa.value);
      break;
    default:
      code.fail();
    }
  }

  void execute(DwarfReader &code) {
    const uint8_t byte = code.byte();
    const uint8_t opcode = byte & 0xc0 ? byte & 0xc0 : byte;
    switch (opcode) {
    case Nop:
      break;
    case AdvanceLoc:
      return advance(byte & 0x3f);
    case AdvanceLoc1:
      return advance(code.byte());
    case AdvanceLoc2:
      return advance(code.fixed<uint16_t>());
    case AdvanceLoc4:
      return advance(code.fixed<uint32_t>());
    case SetLoc:
      location = code.pointer(common.pointerEncoding);
      break;
    case RememberState:
      if (rememberedCount == mostRemembered)
        return code.fail();
      remembered[rememberedCount++] = rules;
      break;
    case RestoreState:
      if (rememberedCount == 0)
        return code.fail();
      rules = remembered[--rememberedCount];
      break;
    case DefCfaOffset:
      rules.cfa.value = static_cast<int32_t>(code.unsignedNumber());
      break;
    case DefCfaOffsetSf:
      rules.cfa.value = scaled(code.signedNumber());
      break;
    case DefCfaExpression:
      rules.cfa = expression(RegisterRule::FromExpression, code);
      break;
    case GnuArgsSize:
      code.unsignedNumber();
      break;
    default:
      executeOnRegister(opcode, byte & 0xc0 ? byte & 0x3f : code.unsignedNumber(), code);
    }
  }

  /// Compilers nest one deep. This runs on the program's stack, which may be small.
  static constexpr int mostRemembered = 2;

  const Common &common;
  FrameRules &rules;
  Address location;
  Address pc;
  FrameRules initial;
  FrameRules remembered[mostRemembered];
  int rememberedCount = 0;
  RegisterRule ignored;
};

} // namespace

std::optional<FrameRules> findFrameRules(const UnwindTable &table, Address pc) {
  const Address description = findDescription(table, pc);
  if (!description)
    return {};
  DwarfReader fde = entryAt(table, description);
  const Address backLink = fde.position();
  DwarfReader cie = entryAt(table, backLink - fde.fixed<uint32_t>());
  const Common common = readCommon(cie);

  FrameRules rules;
  rules.table = table;
  rules.isSignalFrame = common.isSignalFrame;
  rules.function = fde.pointer(common.pointerEncoding);
  if (pc - rules.function >= fde.pointer(common.pointerEncoding & 0x0f))
    return {};
  if (common.hasAugmentationData)
    fde.skip(fde.unsignedNumber());

  Interpreter interpreter(common, rules, pc);
  if (!interpreter.run(cie))
    return {};
  interpreter.keepAsInitial();
  if (!interpreter.run(fde))
    return {};
  return rules;
}

} // namespace heapwarden
