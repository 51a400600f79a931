#include "tool/assembly/shorten.h"

#include "tool/assembly/shadow_stores.h"

#include "llvm/ADT/Twine.h"

#include <array>
#include <bit>
#include <optional>

namespace heapwarden::assembly {
namespace {

using llvm::StringRef;
using Statements = std::vector<const Statement *>;

/// A check ends in a branch. One way leads to the access; the other calls the runtime first.
struct Check {
  const Statement *lastBranch = nullptr;
  /// Where both ways meet.
  StringRef accessLabel;
  /// Where the call stands aside: the label before it, and the jump back.
  StringRef reportLabel;
  const Statement *jumpBack = nullptr;
  /// The call may change these and nothing restores them, so the access does not need them.
  Registers dead = callClobbered;
};

std::optional<Check> checkAround(const Statement &call, const Listing &listing) {
  Check check;
  const Statement *before = &call - 1;
  while (before->kind == Statement::Move || before->kind == Statement::Arithmetic)
    --before;
  const Statement *after = &call + 1;
  for (; after->isPlain(); ++after) {
    // Flags that are set here could be live at the access.
    if (after->kind != Statement::Move)
      return {};
    check.dead &= ~after->mentioned;
  }
  if (after->kind != Statement::Jump && after->kind != Statement::Label)
    return {};
  check.accessLabel = after->label;
  if (before->mnemonic == "je" && before->label == check.accessLabel) {
    check.lastBranch = before;
    return check;
  }
  const Statement *access = listing.find(check.accessLabel);
  if (before->kind != Statement::Label || after->kind != Statement::Jump || !access ||
      access[-1].kind != Statement::Branch || access[-1].label != before->label)
    return {};
  check.lastBranch = access - 1;
  check.reportLabel = before->label;
  check.jumpBack = after;
  return check;
}

bool isBranchOf(const Check &check, const Statement &statement) {
  return statement.kind == Statement::Branch &&
         (statement.label == check.accessLabel ||
          (statement.mnemonic == "jne" && statement.label == check.reportLabel));
}

/// The statements before the last branch that only the check needs, and that can wait until all
/// others have run. They are in order, and the flags that they read are their own.
Statements postponable(const Check &check) {
  constexpr long farthest = 32;
  Statements found;
  size_t complete = 0;
  Registers needed = ~check.dead;
  Registers overwritten = 0;
  bool needsFlags = false;
  bool hasKept = false;
  for (const Statement *at = check.lastBranch; check.lastBranch - at < farthest; --at) {
    const bool isBranch = isBranchOf(check, *at);
    const bool writesFlags = at->kind == Statement::Arithmetic || at->kind == Statement::Compare;
    const Registers written = at->kind == Statement::Compare ? 0 : at->target;
    // What stays behind would then run on the branch's other way too.
    if (isBranch ? !hasKept : at->isPure && !(written & needed) && !(at->mentioned & overwritten)) {
      found.push_back(at);
      // A shift by nothing leaves the flags as they were.
      const bool setsAllFlags = writesFlags && !at->mnemonic.starts_with("s");
      needsFlags = isBranch || at->kind == Statement::Set || (needsFlags && !setsAllFlags);
      complete = needsFlags ? complete : found.size();
    } else if (at->isPlain() && at->kind != Statement::Set && !(needsFlags && writesFlags)) {
      needed |= at->mentioned;
      overwritten |= written;
      hasKept = true;
    } else {
      break;
    }
  }
  return {found.rend() - static_cast<long>(complete), found.rend()};
}

/// Registers whose low bytes, if they are all zero, make these statements go on to the access
/// without the call. None if there are no such registers.
Registers decidingBytes(const Check &check, const Statements &statements) {
  // For each value, the registers that make it zero, or none.
  std::array<Registers, registerCount + 1> zeroIf{};
  for (unsigned number = 0; number < registerCount; ++number)
    zeroIf[number] = 1U << number;
  Registers flagsZeroIf = 0;
  Registers deciding = 0;
  for (const Statement *statement : statements) {
    const StringRef mnemonic = statement->mnemonic;
    if (statement->kind == Statement::Branch) {
      if (statement != check.lastBranch && statement->label == check.accessLabel)
        continue;
      if (!flagsZeroIf)
        return 0;
      deciding |= flagsZeroIf;
      continue;
    }
    const Registers source = zeroIf[std::countr_zero(statement->source)];
    Registers &target = zeroIf[std::countr_zero(statement->target)];
    Registers result = 0;
    if (mnemonic == "setne")
      result = flagsZeroIf;
    else if (mnemonic.starts_with("and") || mnemonic.starts_with("test"))
      result = source ? source : target;
    else if (mnemonic.starts_with("or") && source && target)
      result = source | target;
    if (statement->kind != Statement::Compare)
      target = result;
    if (statement->kind == Statement::Arithmetic || statement->kind == Statement::Compare)
      flagsZeroIf = mnemonic.ends_with("b") ? result : 0;
  }
  return deciding;
}

/// After the jump back, the frame is described just as at the access.
void putAside(const Check &check, const std::string &lines, Listing &listing) {
  const StringRef back = check.jumpBack->line;
  listing.replace(*check.jumpBack, (back + "\n" + lines + "\n" + back).str());
}

/// Where the usual way jumps over the rest of the check, that rest goes aside. A branch that is
/// never taken needs no place in the processor's tables.
void straighten(const Check &check, const std::string &asideLabel, Listing &listing) {
  const Statement *skip = check.lastBranch - 1;
  while (skip->isPure)
    --skip;
  if (!check.jumpBack || skip->mnemonic != "je" || skip->label != check.accessLabel)
    return;
  std::string aside = asideLabel + ":";
  for (const Statement *statement = skip + 1; statement <= check.lastBranch; ++statement) {
    aside += "\n" + statement->line.str();
    listing.replace(*statement, "");
  }
  listing.replace(*skip, "\tjne\t" + asideLabel);
  putAside(check, aside, listing);
}

void shorten(const Check &check, const std::string &asideLabel, Listing &listing) {
  const Statements postponed = postponable(check);
  Registers deciding = decidingBytes(check, postponed);
  if (!deciding || postponed.size() <= size_t{2} * std::popcount(deciding))
    return straighten(check, asideLabel, listing);
  std::string aside = asideLabel + ":";
  for (const Statement *statement : postponed) {
    aside += "\n" + statement->line.str();
    listing.replace(*statement, "");
  }
  std::string tests;
  while (deciding) {
    const StringRef byte = lowByteName(std::countr_zero(deciding));
    deciding &= deciding - 1;
    tests += ("\ttestb\t%" + byte + ", %" + byte + "\n").str();
    tests += deciding || check.jumpBack ? "\tjne\t" + asideLabel + "\n"
                                        : "\tje\t" + check.accessLabel.str() + "\n";
  }
  listing.replace(*check.lastBranch, check.jumpBack ? tests : tests + aside);
  if (check.jumpBack)
    putAside(check, aside, listing);
}

} // namespace

void shortenChecks(StringRef text, llvm::raw_ostream &stream) {
  Listing listing(text);
  unsigned count = 0;
  for (const Statement &call : listing.statements())
    if (call.kind == Statement::Call && call.label.ltrim('*').starts_with("__asan_report_"))
      if (const std::optional<Check> check = checkAround(call, listing))
        shorten(*check, ".Lheapwarden" + std::to_string(++count), listing);
  const std::string constants = widenShadowStores(listing);
  listing.write(stream);
  stream << constants;
}

} // namespace heapwarden::assembly
