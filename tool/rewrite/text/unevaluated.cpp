#include "tool/rewrite/text/unevaluated.h"

namespace heapwarden::rewrite {
namespace {

/// The last token of the unevaluated operand that follows this token, or 0.
TokenIndex unevaluatedOperandEnd(const Tokens &tokens, TokenIndex word, bool isCxx) {
  const TokenIndex next = word + 1;
  if (!tokens.isWord(word) || !tokens.is(next, tok::l_paren, tok::l_brace))
    return 0;
  if (isCxx && tokens.startsRequiresExpression(word)) {
    const TokenIndex body = tokens.is(next, tok::l_paren) ? tokens.skip(next) : next;
    return tokens.is(body, tok::l_brace) ? tokens.partner(body) : 0;
  }
  if (tokens.isWord(word, {"_Generic"}))
    return tokens.findOutsideBrackets({next + 1, tokens.partner(next)}, tok::comma);
  const bool isOperator =
      tokens.isWord(word, {"sizeof", "typeof", "__typeof", "__typeof__", "alignof", "_Alignof",
                           "__alignof", "__alignof__", "__attribute__", "_Static_assert",
                           "__builtin_constant_p", "__builtin_object_size", "__builtin_offsetof",
                           "__builtin_dynamic_object_size", "__builtin_classify_type"}) ||
      (isCxx && tokens.isWord(word, {"decltype", "__decltype", "noexcept", "typeid"}));
  return isOperator && tokens.is(next, tok::l_paren) ? tokens.partner(next) : 0;
}

/// Whether braces inside an unevaluated operand are the body of a lambda, which may run.
bool opensLambdaBody(const Tokens &tokens, TokenIndex brace) {
  TokenIndex before = brace - 1;
  if (tokens.is(before, tok::r_paren))
    before = tokens.partner(before) - 1;
  if (tokens.isWord(before, {"requires"}) || tokens.is(brace - 1, tok::l_paren))
    return false;
  return tokens.findOutsideBrackets({brace + 1, tokens.partner(brace)}, tok::semi) != 0;
}

} // namespace

std::vector<bool> findUnevaluated(const Tokens &tokens, bool isCxx) {
  struct Region {
    TokenIndex last;
    bool unevaluated;
  };
  std::vector<bool> marks(tokens.end() + 1);
  std::vector<Region> regions{{tokens.end(), false}};
  for (TokenIndex index = 1; index != tokens.end(); ++index) {
    while (regions.back().last < index)
      regions.pop_back();
    const bool unevaluated = regions.back().unevaluated;
    marks[index] = unevaluated;
    if (const TokenIndex last = unevaluatedOperandEnd(tokens, index, isCxx))
      regions.push_back({last, true});
    else if (unevaluated && isCxx && tokens.is(index, tok::l_brace) &&
             opensLambdaBody(tokens, index))
      regions.push_back({tokens.partner(index), false});
  }
  return marks;
}

} // namespace heapwarden::rewrite
