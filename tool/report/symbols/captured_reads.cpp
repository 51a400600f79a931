#include "tool/report/symbols/captured_reads.h"

#include "llvm/DebugInfo/DWARF/DWARFCompileUnit.h"
#include "llvm/DebugInfo/DWARF/DWARFContext.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/Endian.h"

using llvm::ArrayRef;
using llvm::StringRef;
using LineTable = llvm::DWARFDebugLine::LineTable;
using Row = llvm::DWARFDebugLine::Row;

namespace heapwarden::report {
namespace {

/// After its call of the runtime, a check restores a few registers and jumps back.
constexpr size_t maxBytesBeforeJump = 96;

struct Lambda {
  ArrayRef<SourceToken> captures;
  unsigned lastLine;
};

/// The lambda whose capture list ends on `line`.
std::optional<Lambda> lambdaOn(const SourceFile &file, unsigned line) {
  const SourceToken *begin = file.tokens().begin(), *end = file.tokens().end();
  for (const SourceToken &close : file.tokensOn(line)) {
    const SourceToken *open = &close;
    while (close.text == "]" && open > begin && open->text != "[")
      --open;
    // A subscript follows its array.
    if (open == &close || open == begin || open[-1].text == ")" || open[-1].text == "]" ||
        (open[-1].isName && open[-1].text != "return"))
      continue;
    int depth = 0;
    for (const SourceToken &token : ArrayRef(&close, end))
      if ((depth += (token.text == "{") - (token.text == "}")) == 0 && token.text == "}")
        return Lambda{{open, &close}, token.line};
  }
  return std::nullopt;
}

bool mayUseCapture(const Lambda &lambda, ArrayRef<SourceToken> statement) {
  return llvm::any_of(lambda.captures, [&](const SourceToken &capture) {
    const bool isWholesale = capture.text == "this" || (&capture == &lambda.captures[1] &&
                                                        !capture.isName && !(&capture + 1)->isName);
    return isWholesale ||
           (capture.isName && std::ranges::count(statement, capture.text, &SourceToken::text) > 0);
  });
}

const Row *rowAt(const LineTable &table, uint64_t address) {
  const uint32_t index = table.lookupAddress({address});
  return index == table.UnknownRowIndex ? nullptr : &table.Rows[index];
}

StringRef codeAt(const llvm::object::ObjectFile &module, uint64_t address) {
  for (const llvm::object::SectionRef &section : module.sections())
    if (section.isText() && address - section.getAddress() < section.getSize())
      return llvm::expectedToOptional(section.getContents())
          .value_or("")
          .substr(address - section.getAddress());
  return "";
}

/// Where the x86-64 jump at the start of `code` leads, from its own address.
std::optional<int64_t> jumpIn(StringRef code) {
  if (code.size() >= 5 && code.front() == '\xE9')
    return 5 + int64_t{static_cast<int32_t>(llvm::support::endian::read32le(code.data() + 1))};
  if (code.size() >= 2 && code.front() == '\xEB')
    return 2 + static_cast<int8_t>(code[1]);
  return std::nullopt;
}

} // namespace

unsigned lineOfAccess(const llvm::object::ObjectFile &module, const Frame &frame) {
  const SourceFile *file =
      frame.function.contains("operator()") ? SourceFile::open(frame.file) : nullptr;
  const std::optional<Lambda> lambda = file ? lambdaOn(*file, frame.line) : std::nullopt;
  if (!lambda)
    return frame.line;
  const auto context =
      llvm::DWARFContext::create(module, llvm::DWARFContext::ProcessDebugRelocations::Ignore,
                                 nullptr, "", llvm::consumeError, llvm::consumeError);
  llvm::DWARFCompileUnit *unit = context->getCompileUnitForCodeAddress(frame.address);
  const LineTable *table = unit ? context->getLineTableForUnit(unit) : nullptr;
  const Row *check = table ? rowAt(*table, frame.address) : nullptr;
  if (!check || check->Column == 0 ||
      file->line(frame.line).substr(check->Column - 1).data() !=
          lambda->captures.end()->text.data())
    return frame.line;

  const auto isInLambda = [&](const Row *row) {
    return row && row->File == check->File && row->Line >= frame.line &&
           row->Line <= lambda->lastLine;
  };
  // Optimised code keeps the call out of line.
  const uint64_t after = frame.address + 1;
  const StringRef code = codeAt(module, after).take_front(maxBytesBeforeJump);
  const Row *row = check;
  for (size_t at = 0; row == check && at < code.size() && rowAt(*table, after + at) == check; ++at)
    if (const std::optional<int64_t> jump = jumpIn(code.substr(at));
        jump && isInLambda(rowAt(*table, after + at + *jump)))
      row = rowAt(*table, after + at + *jump);
  while (!row->EndSequence && row->Line == frame.line)
    ++row;
  return isInLambda(row) && mayUseCapture(*lambda, file->tokensOn(row->Line)) ? row->Line
                                                                              : frame.line;
}

} // namespace heapwarden::report
