#include "tool/driver/compile/warnings.h"

#include "llvm/ADT/StringExtras.h"

namespace heapwarden::driver {
namespace {

using llvm::StringRef;

/// GCC warns from many passes, so these are the common kinds that are known to come early.
constexpr StringRef gccFrontEndKinds =
    "address attributes builtin-declaration-mismatch cast-align cast-function-type cast-qual "
    "catch-value char-subscripts class-memaccess comment conversion conversion-null cpp "
    "declaration-after-statement delete-non-virtual-dtor deprecated deprecated-copy "
    "deprecated-declarations discarded-qualifiers double-promotion effc++ empty-body enum-compare "
    "enum-conversion extra float-conversion float-equal format format-extra-args format-nonliteral "
    "format-security ignored-attributes ignored-qualifiers implicit-function-declaration "
    "implicit-int incompatible-pointer-types int-conversion int-to-pointer-cast invalid-offsetof "
    "long-long missing-braces missing-declarations missing-field-initializers missing-prototypes "
    "narrowing non-virtual-dtor old-style-cast old-style-declaration old-style-definition overflow "
    "overloaded-virtual parentheses parentheses-equality pedantic pointer-arith pointer-sign "
    "pointer-to-int-cast redundant-decls register reorder shadow sign-compare sign-conversion "
    "strict-prototypes suggest-override switch switch-default switch-enum tautological-compare "
    "type-limits undef unknown-pragmas unused-but-set-parameter unused-but-set-variable "
    "unused-label unused-local-typedefs unused-parameter unused-value unused-variable useless-cast "
    "vla write-strings zero-as-null-pointer-constant";

/// Clang warns from its front end, but for these kinds.
constexpr StringRef clangOtherKinds =
    "atomic-alignment attribute-warning backend-plugin frame-larger-than "
    "ignored-optimization-argument "
    "inline-asm misexpect option-ignored pass-failed profile-instr-missing "
    "profile-instr-out-of-date "
    "profile-instr-unprofiled psabi source-mgr unused-command-line-argument";

bool isFrontEndWarning(Family family, StringRef line) {
  const StringRef kind = line.rsplit("-W").second.take_while(
      [](char letter) { return llvm::isAlnum(letter) || StringRef("-+#").contains(letter); });
  if (family == Family::Clang)
    return !kind.empty() && !llvm::is_contained(llvm::split(clangOtherKinds, ' '), kind);
  // An unused static variable is found only once the whole file is analysed.
  return llvm::is_contained(llvm::split(gccFrontEndKinds, ' '), kind) &&
         !line.contains("defined but not used");
}

} // namespace

bool failsOnLostWarnings(const CompilerCommand &command) {
  constexpr StringRef lost[] = {"all", "misleading-indentation", "multistatement-macros",
                                "mismatched-new-delete", "free-nonheap-object"};
  bool onAll = false;
  for (const Argument &argument : command.arguments) {
    StringRef word = argument.words.front();
    if (word == "-Werror" || word == "-Wno-error")
      onAll = word == "-Werror";
    else if (word.consume_front("-Werror=") && llvm::is_contained(lost, word))
      return true;
  }
  return onAll;
}

bool areFrontEndWarnings(Family family, StringRef diagnostics) {
  bool found = false;
  for (const StringRef line : llvm::split(diagnostics, '\n')) {
    if (line.contains("remark:") || line.contains("optimized:"))
      return false;
    if (!line.contains_insensitive("warning:"))
      continue;
    if (!isFrontEndWarning(family, line))
      return false;
    found = true;
  }
  return found;
}

} // namespace heapwarden::driver
