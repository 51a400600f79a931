#include "tool/assembly/transfers.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"

#include <optional>
#include <vector>

namespace heapwarden::assembly {
namespace {

using llvm::StringRef;
using Lines = llvm::ArrayRef<StringRef>;

struct Instruction {
  explicit Instruction(StringRef line) {
    if (line.consume_front("\t") && !line.starts_with("."))
      std::tie(mnemonic, operands) = line.split('\t');
  }

  /// Empty for a label or a directive.
  StringRef mnemonic;
  StringRef operands;
};

StringRef labelIn(StringRef line) { return line.consume_back(":") ? line : ""; }

/// Other local labels only mark places for debug information and for exception tables.
bool isJumpTarget(StringRef label) {
  return label.consume_front(".L") && !label.empty() && llvm::isDigit(label.front());
}

bool isMark(StringRef line) {
  return line.starts_with("\t.loc ") || line.starts_with("\t.file ") ||
         line.starts_with("\t.p2align ") || (line.starts_with(".L") && !isJumpTarget(line));
}

/// The file, line and column of a `.loc`. Empty without a column, since lines can be shared.
StringRef placeIn(StringRef line) {
  llvm::SmallVector<StringRef> words;
  line.split(words, ' ');
  return words.size() < 4 || words[3] == "0" ? "" : line.take_front(words[3].end() - line.begin());
}

/// Whether the last line calls the first word of what %rdi points to, as resuming a coroutine does.
bool resumesArgument(Lines lines) {
  // The called address and the argument, in terms of the registers at an ever earlier line.
  StringRef called = Instruction(lines.back()).operands;
  if (!called.consume_front("*"))
    return false;
  StringRef argument = "%rdi";
  const auto baseOf = [](StringRef address) {
    address.consume_front("0");
    return address.consume_front("(") && address.consume_back(")") ? address : "";
  };
  for (const StringRef line : llvm::reverse(lines.drop_back())) {
    if (baseOf(called) == argument)
      break;
    if (isMark(line))
      continue;
    const Instruction move(line);
    const auto [source, target] = move.operands.split(", ");
    if (move.mnemonic != "movq" || !target.starts_with("%") || target == baseOf(called) ||
        (target == argument && !source.starts_with("%")))
      return false;
    called = target == called ? source : called;
    argument = target == argument ? source : argument;
  }
  return baseOf(called) == argument;
}

/// Copies the way from a transfer to the function's return, to end in a jump instead. Meanwhile
/// %r11 holds the next coroutine.
class Epilogue {
public:
  Epilogue(Lines lines, const llvm::StringMap<size_t> &labels, size_t call)
      : lines(lines), labels(labels), call(call) {}

  std::optional<std::string> copy() {
    // Saved states are not nested, since unwinders have room for few.
    text = "\tmovq\t%rdi, %r11\n\t.cfi_remember_state\n";
    if (!follow(call + 1, /*hasJumped=*/false))
      return {};
    while (!branches.empty()) {
      const Branch branch = branches.pop_back_val();
      if (copied.contains(branch.label))
        continue;
      directives = branch.directives;
      text += "\t.cfi_restore_state\n\t.cfi_remember_state\n" + directives;
      if (!jumpTo(branch.label))
        return {};
    }
    return returns ? std::optional(text + "\t.cfi_restore_state") : std::nullopt;
  }

private:
  struct Branch {
    StringRef label;
    std::string directives;
  };

  std::string copyOf(StringRef label) const { return (label + "_" + llvm::Twine(call)).str(); }

  bool jumpTo(StringRef label) {
    const auto found = labels.find(label);
    return found != labels.end() && follow(found->second, /*hasJumped=*/true);
  }

  /// Directives that stand between a jump's target and its first instruction only undo what the
  /// lines before them said. Those that save a state are for the lines after the return.
  bool follow(size_t at, bool hasJumped) {
    constexpr size_t mostLines = 1000;
    for (; at < lines.size() && ++linesRead <= mostLines; ++at) {
      const StringRef line = lines[at];
      if (isMark(line) || line == "\t.cfi_remember_state")
        continue;
      if (const StringRef label = labelIn(line); isJumpTarget(label)) {
        if (!copied.insert(label).second) {
          text += "\tjmp\t" + copyOf(label) + "\n";
          return true;
        }
        text += copyOf(label) + ":\n";
        continue;
      }
      if (line.starts_with("\t.cfi_") && line != "\t.cfi_endproc") {
        if (!hasJumped && line == "\t.cfi_restore_state")
          return false;
        const std::string directive = hasJumped ? "" : line.str() + "\n";
        text += directive;
        directives += directive;
        continue;
      }
      hasJumped = false;
      const Instruction instruction(line);
      if (instruction.mnemonic == "jmp")
        return jumpTo(instruction.operands);
      if (instruction.mnemonic.starts_with("j")) {
        text += ("\t" + instruction.mnemonic + "\t" + copyOf(instruction.operands) + "\n").str();
        branches.push_back({instruction.operands, directives});
        continue;
      }
      if (line == "\tret") {
        text += "\tmovq\t%r11, %rdi\n\tjmp\t*(%rdi)\n";
        return returns = true;
      }
      text += line.str() + "\n";
      if (instruction.mnemonic == "call")
        return instruction.operands.ltrim('*').starts_with("__stack_chk_fail");
      if (!isOrdinary(instruction))
        return false;
    }
    return false;
  }

  /// What clears shadow, tests the stack protector, and restores registers.
  static bool isOrdinary(const Instruction &instruction) {
    constexpr StringRef stems[] = {"mov", "vmov", "xor",  "lea", "add",   "sub",      "shr",
                                   "and", "cmp",  "push", "pop", "vzero", "rep stos", "nop"};
    const bool writesVector = instruction.operands.rsplit('%').second.substr(1, 2) == "mm";
    return !instruction.operands.contains("%r11") &&
           (writesVector || llvm::any_of(stems, [&](StringRef stem) {
              return instruction.mnemonic.starts_with(stem);
            }));
  }

  const Lines lines;
  const llvm::StringMap<size_t> &labels;
  const size_t call;
  llvm::StringSet<> copied;
  llvm::SmallVector<Branch> branches;
  std::string text;
  /// How the frame has changed on the way from the call to here.
  std::string directives;
  size_t linesRead = 0;
  bool returns = false;
};

/// The calls by which coroutines' bodies resume another. GCC gives them the place of the coroutine
/// itself, which a call of the program's can share only if one macro expands to both.
std::vector<size_t> findTransfers(Lines lines) {
  std::vector<size_t> transfers;
  bool isInActor = false;
  bool hasFrameDirectives = false;
  bool isUsersAssembly = false;
  std::optional<StringRef> ownPlace;
  StringRef place;
  for (const auto [index, line] : llvm::enumerate(lines)) {
    isUsersAssembly = line == "#APP" || (isUsersAssembly && line != "#NO_APP");
    const StringRef label = labelIn(line);
    if (isUsersAssembly)
      continue;
    if (!label.empty() && !label.starts_with(".L") && !label.ends_with(".cold")) {
      isInActor = label.ends_with(".actor") || label.contains(".actor.");
      hasFrameDirectives = false;
      ownPlace.reset();
    } else if (line.starts_with("\t.loc ")) {
      place = placeIn(line);
      ownPlace = ownPlace.value_or(place);
    } else if (line == "\t.cfi_startproc") {
      hasFrameDirectives = true;
    } else if (isInActor && hasFrameDirectives && !place.empty() && place == ownPlace &&
               Instruction(line).mnemonic == "call" &&
               resumesArgument(lines.take_front(index + 1))) {
      transfers.push_back(index);
    }
  }
  return transfers;
}

} // namespace

std::string withTransfersAsJumps(StringRef text) {
  llvm::SmallVector<StringRef, 0> lines;
  text.split(lines, '\n');
  llvm::StringMap<size_t> labels;
  for (const auto [index, line] : llvm::enumerate(lines))
    if (isJumpTarget(labelIn(line)))
      labels[labelIn(line)] = index;

  std::string result;
  const char *written = text.begin();
  for (const size_t call : findTransfers(lines))
    if (const std::optional<std::string> jump = Epilogue(lines, labels, call).copy()) {
      result.append(written, lines[call].begin()).append(*jump);
      written = lines[call].end();
    }
  return result.append(written, text.end());
}

} // namespace heapwarden::assembly
