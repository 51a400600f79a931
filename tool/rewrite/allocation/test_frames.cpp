#include "tool/rewrite/allocation/test_frames.h"

#include "tool/support/test_bodies.h"

namespace heapwarden::rewrite {
namespace {

/// The frameworks' macros end in a heading such as `void Class::name()`.
bool opensTestBody(const Tokens &tokens, TokenIndex brace) {
  if (!tokens.is(brace, tok::l_brace) || !tokens.is(brace - 1, tok::r_paren))
    return false;
  bool namesTest = false;
  TokenIndex at = tokens.partner(brace - 1) - 1;
  for (; !tokens.endsGroup(at) && !tokens.opens(at) && !tokens.isWord(at, {"void"}); --at)
    namesTest |= tokens.spelling(at) == googleTestBody || isNumberedTest(tokens.spelling(at));
  if (!namesTest || !tokens.isWord(at, {"void"}))
    return false;
  for (; tokens.isWord(at); --at)
    if (tokens.isWord(at, {"constexpr", "consteval"}))
      return false;
  return true;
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
