#include "tool/rewrite/allocation/conversions.h"

#include "tool/rewrite/allocation/types.h"

#include "llvm/ADT/StringSet.h"

using namespace clang;

namespace heapwarden::rewrite {
namespace {

/// The name that `void *name(`, `void *Class::name(` or `void *(*name)(` declares, or 0.
TokenIndex declaredName(const Tokens &tokens, TokenIndex index) {
  if (!tokens.is(index + 1, tok::star) || !tokens.isWord(index, {"void"}))
    return 0;
  index += 2;
  if (tokens.is(index, tok::l_paren)) {
    const TokenIndex name = tokens.partner(index) - 1;
    return tokens.isWord(name) && tokens.is(tokens.skip(index), tok::l_paren) ? name : 0;
  }
  while (tokens.isWord(index, {"__attribute__"}) ||
         (tokens.isWord(index) && tokens.is(index + 1, tok::coloncolon)))
    index = tokens.skip(index + 1);
  return tokens.isWord(index) && tokens.is(index + 1, tok::l_paren) ? index : 0;
}

bool soundsLikeAllocator(StringRef name) { return name.contains_insensitive("alloc"); }

} // namespace

void askForConversions(Unit &unit) {
  const Tokens &tokens = unit.tokens;
  llvm::StringSet<> returnsVoidPointer;
  for (TokenIndex index = 1; index != tokens.end(); ++index) {
    if (const TokenIndex name = declaredName(tokens, index)) {
      if (!tokens.isSystem(name) || soundsLikeAllocator(tokens.spelling(name)))
        returnsVoidPointer.insert(tokens.spelling(name));
      index = name;
    } else if (tokens.isWord(index) && tokens.is(index + 1, tok::l_paren)) {
      // A typedef may hide the result's type. C is quick to parse, so there the name is enough.
      const StringRef word = tokens.spelling(index);
      if ((returnsVoidPointer.contains(word) ||
           (!unit.dialect.isCxx && soundsLikeAllocator(word))) &&
          !tokens.isSystem(index) && !unit.unevaluated[index])
        unit.toParse.insert(index);
    }
  }
}

void ConversionFinder::visit(const Stmt &statement, const Surroundings &around) {
  const auto *call = dyn_cast<CallExpr>(&statement);
  const CastExpr *cast =
      call && call->getType()->isVoidPointerType() ? typingCast(around) : nullptr;
  if (!cast)
    return;
  const TokenIndex name = locator.at(call->getCallee()->IgnoreParenImpCasts()->getExprLoc());
  const FunctionDecl *callee = call->getDirectCallee();
  if (!unit.toParse.contains(name) ||
      (callee && callee->isExternC() && findMallocFunction(unit.tokens.spelling(name))))
    return;
  const KnownType type = describe(cast->getType()->getPointeeType(), context);
  const Place place = unit.tokens.place(name);
  if (!type.spelling.empty())
    entries.insert(std::to_string(place.line) + '\t' +
                   std::to_string(type.traits >> __heapwarden_size_shift) + '\t' + type.spelling +
                   '\t' + unit.dialect.mapPath(place.path));
}

void ConversionFinder::declareTable() {
  if (entries.empty())
    return;
  // The section is not loaded with the program, and the linker merges its equal strings.
  std::string table = ".pushsection .heapwarden_conversions,\"MS\",@progbits,1\n";
  for (const std::string &entry : entries)
    table += ".asciz " + stringLiteral(entry) + '\n';
  unit.declarations += "__asm__(" + stringLiteral(table + ".popsection") + ");\n";
}

} // namespace heapwarden::rewrite
