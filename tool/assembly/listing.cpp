#include "tool/assembly/listing.h"

#include "llvm/ADT/StringExtras.h"

#include <optional>

namespace heapwarden::assembly {
namespace {

using llvm::StringRef;

constexpr StringRef registerNames[registerCount][4] = {
    {"al", "ax", "eax", "rax"},      {"cl", "cx", "ecx", "rcx"},
    {"dl", "dx", "edx", "rdx"},      {"bl", "bx", "ebx", "rbx"},
    {"spl", "sp", "esp", "rsp"},     {"bpl", "bp", "ebp", "rbp"},
    {"sil", "si", "esi", "rsi"},     {"dil", "di", "edi", "rdi"},
    {"r8b", "r8w", "r8d", "r8"},     {"r9b", "r9w", "r9d", "r9"},
    {"r10b", "r10w", "r10d", "r10"}, {"r11b", "r11w", "r11d", "r11"},
    {"r12b", "r12w", "r12d", "r12"}, {"r13b", "r13w", "r13d", "r13"},
    {"r14b", "r14w", "r14d", "r14"}, {"r15b", "r15w", "r15d", "r15"}};

/// None for a register that the rules here do not allow for, such as %ah.
std::optional<Registers> registerNamed(StringRef name) {
  static const llvm::StringMap<Registers> general = [] {
    llvm::StringMap<Registers> map;
    for (unsigned number = 0; number < registerCount; ++number)
      for (const StringRef spelling : registerNames[number])
        map[spelling] = 1U << number;
    return map;
  }();
  if (const Registers found = general.lookup(name))
    return found;
  return name == "rip" || name.substr(1, 2) == "mm" ? std::optional<Registers>(0) : std::nullopt;
}

Registers registerOperand(StringRef operand) {
  return operand.consume_front("%") ? registerNamed(operand).value_or(0) : 0;
}

Statement::Kind kindOf(StringRef mnemonic) {
  if (mnemonic.starts_with("j"))
    return mnemonic == "jmp" ? Statement::Jump : Statement::Branch;
  if (mnemonic.starts_with("set"))
    return Statement::Set;
  if (mnemonic.starts_with("mov") || mnemonic.starts_with("vmov") || mnemonic == "pxor")
    return Statement::Move;
  if (mnemonic == "call")
    return Statement::Call;
  if (mnemonic.size() < 2 || !StringRef("bwlq").contains(mnemonic.back()))
    return Statement::Opaque;
  const StringRef stem = mnemonic.drop_back();
  if (stem == "cmp" || stem == "test")
    return Statement::Compare;
  if (llvm::is_contained({"add", "sub", "and", "or", "xor", "shr", "sar", "sal"}, stem))
    return Statement::Arithmetic;
  return stem == "lea" ? Statement::Move : Statement::Opaque;
}

/// False if they are not as plain as the mnemonic suggests.
bool readOperands(Statement &statement, StringRef operands) {
  for (StringRef rest = operands; !(rest = rest.split('%').second).empty();) {
    const std::optional<Registers> found = registerNamed(rest.take_while(llvm::isAlnum));
    if (!found)
      return false;
    statement.mentioned |= *found;
  }
  // GCC puts a space after the comma between operands, and none inside an address.
  if (operands.count(", ") != (statement.kind == Statement::Set ? 0 : 1))
    return false;
  const auto [source, target] =
      statement.kind == Statement::Set ? std::pair(StringRef("$"), operands) : operands.split(", ");
  statement.source = registerOperand(source);
  statement.target = registerOperand(target);
  statement.isPure = statement.target && (statement.source || source.starts_with("$") ||
                                          statement.mnemonic.starts_with("lea"));
  return true;
}

Statement readInstruction(StringRef line) {
  const auto [mnemonic, operands] = line.drop_front().split('\t');
  Statement statement{line, mnemonic, operands, kindOf(mnemonic)};
  if (line.contains('#') || (statement.isPlain() && !readOperands(statement, operands)))
    return {line};
  return statement;
}

bool makesNoCode(StringRef line) {
  // Labels such as .LVL7 and .LBB7 only mark places for debug information.
  return line.empty() || line.starts_with("\t.loc ") || line.starts_with("\t.p2align ") ||
         line.starts_with("\t.cfi_") || line.starts_with("\t.file ") || line.starts_with(".LVL") ||
         line.starts_with(".LBB") || line.starts_with(".LBE") || line.starts_with(".LBI");
}

Statement readStatement(StringRef line) {
  if (line.size() > 3 && line.starts_with(".L") && llvm::isDigit(line[2]) && line.ends_with(":"))
    return {line, {}, line.drop_back(), Statement::Label};
  return line.starts_with("\t") && !line.starts_with("\t.") ? readInstruction(line)
                                                            : Statement{line};
}

} // namespace

StringRef lowByteName(unsigned number) { return registerNames[number][0]; }

Listing::Listing(StringRef text) : text(text), all(1), functionBounds{text.begin()} {
  bool isUsersAssembly = false;
  for (const StringRef line : llvm::split(text, '\n')) {
    isUsersAssembly = line == "#APP" || (isUsersAssembly && line != "#NO_APP");
    if (!isUsersAssembly && line.starts_with("\t.size"))
      functionBounds.push_back(line.begin());
    if (makesNoCode(line))
      continue;
    const Statement statement = isUsersAssembly ? Statement{line} : readStatement(line);
    if (statement.kind == Statement::Label)
      labels[statement.label] = all.size();
    if (statement.kind != Statement::Opaque || all.back().kind != Statement::Opaque)
      all.push_back(statement);
  }
  // With an opaque statement at each end, no search runs off the list.
  all.emplace_back();
  functionBounds.push_back(text.end());
}

const Statement *Listing::find(StringRef label) const {
  const size_t index = labels.lookup(label);
  return index ? &all[index] : nullptr;
}

StringRef Listing::functionAround(const Statement &statement) const {
  const auto end = llvm::upper_bound(functionBounds, statement.line.begin());
  return {end[-1], static_cast<size_t>(end[0] - end[-1])};
}

void Listing::replace(const Statement &statement, std::string lines) {
  replacements[&statement] = std::move(lines);
}

void Listing::write(llvm::raw_ostream &stream) const {
  size_t written = 0;
  for (const auto &[statement, lines] : replacements) {
    const size_t start = statement->line.begin() - text.begin();
    stream << text.slice(written, start) << lines;
    written = start + statement->line.size();
  }
  stream << text.substr(written);
}

} // namespace heapwarden::assembly
