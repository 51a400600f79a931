#include "tool/rewrite/allocation/test_frames.h"

#include "tool/support/test_bodies.h"

namespace heapwarden::rewrite {
namespace {

/// The frameworks' macros end in a heading such as `void Class::name()`.
bool opensTestBody(const Tokens &tokens, TokenIndex brace) {
  if (!tokens.is(brace, tok::l_brace) || !tokens.is(brace - 1, tok::r_paren))
    return false;
  bool namesTest = false;
  bool isVoid = false;
  for (TokenIndex at = tokens.partner(brace - 1) - 1;
       !tokens.is(at, tok::semi, tok::r_brace, tok::eof) && !tokens.opens(at);
       at = std::min(at, tokens.partner(at)) - 1) {
    if (tokens.isWord(at, {"constexpr", "consteval"}))
      return false;
    const llvm::StringRef word = tokens.spelling(at);
    namesTest |= !isVoid && (word == googleTestBody || isNumberedTest(word));
    isVoid |= namesTest && word == "void";
  }
  return isVoid;
}

} // namespace

void keepTestFrames(Unit &unit) {
  if (!unit.dialect.isCxx || !unit.dialect.optimizes)
    return;
  const Tokens &tokens = unit.tokens;
  for (TokenIndex index = 1; index < tokens.end(); ++index)
    if (const TokenIndex close = tokens.partner(index);
        close > index && opensTestBody(tokens, index) && !tokens.isSystem(index))
      unit.edits.wrap({close, close}, Layer::Statement, "__asm__ __volatile__(\"\"); ", "");
}

} // namespace heapwarden::rewrite
