#include "tool/rewrite/allocation/large_locals.h"

#include "llvm/Support/MathExtras.h"

namespace heapwarden::rewrite {
namespace {

constexpr uint64_t manyElements = 1024;

/// An upper estimate of a bound: the product of its numbers, or `manyElements` if it has more to
/// it.
uint64_t estimate(const Tokens &tokens, TokenRange bound) {
  uint64_t product = 1;
  for (TokenIndex index = bound.first; index <= bound.last; ++index) {
    uint64_t number = manyElements;
    if (tokens.is(index, tok::numeric_constant))
      tokens.spelling(index).consumeInteger(0, number);
    else if (!tokens.isWord(index) && !tokens.is(index, tok::lessless))
      continue;
    product = llvm::SaturatingMultiply(product, std::max<uint64_t>(number, 1));
  }
  return product;
}

bool isAttribute(const Tokens &tokens, TokenIndex index) {
  return tokens.isWord(index, {"__attribute__", "alignas", "_Alignas"});
}

/// Whether the brace, in the statement that begins at `start`, holds members or globals.
bool opensScopeOfNames(const Tokens &tokens, TokenIndex start, TokenIndex brace) {
  if (tokens.is(brace - 1, tok::r_paren) && !isAttribute(tokens, tokens.partner(brace - 1) - 1))
    return false;
  return tokens.mentions({start, brace}, {"struct", "class", "union", "namespace", "extern"});
}

/// The type and first name at the start of a statement, such as `const char *names`.
struct DeclarationHead {
  /// The token after them; 0 if the statement declares no local.
  TokenIndex end = 0;
  /// More than 1 for a std::array.
  uint64_t elements = 1;
};

DeclarationHead readHead(const Tokens &tokens, TokenIndex index) {
  DeclarationHead head;
  unsigned names = 0;
  while (tokens.isWord(index) || tokens.is(index, tok::coloncolon, tok::star)) {
    if (tokens.isWord(index, {"return",        "else",    "do",        "goto",     "case",
                              "throw",         "delete",  "new",       "sizeof",   "not",
                              "and",           "or",      "co_return", "co_yield", "co_await",
                              "__extension__", "typedef", "using",     "static",   "extern"}) ||
        (names == 0 && tokens.is(index, tok::star)))
      return {};
    if (isAttribute(tokens, index)) {
      index = tokens.skip(index + 1);
      continue;
    }
    names += tokens.isWord(index) && !tokens.is(index + 1, tok::coloncolon);
    if (!tokens.is(++index, tok::less))
      continue;
    const TokenIndex after = tokens.skipTemplateArguments(index);
    if (after == 0)
      return {};
    if (const TokenIndex comma = tokens.findOutsideBrackets({index, after - 1}, tok::comma);
        comma != 0 && tokens.isWord(index - 1, {"array"}))
      head.elements = estimate(tokens, {comma, after - 1});
    index = after;
  }
  if (names >= 2 && tokens.isWord(index - 1))
    head.end = index;
  return head;
}

void exemptDeclarators(Unit &unit, TokenIndex start) {
  const Tokens &tokens = unit.tokens;
  const DeclarationHead head = readHead(tokens, start);
  for (TokenIndex index = head.end; index != 0;) {
    const TokenIndex name = index - 1;
    uint64_t elements = head.elements;
    for (; tokens.is(index, tok::l_square); index = tokens.skip(index))
      elements = llvm::SaturatingMultiply(elements, estimate(tokens, tokens.inside(index)));
    // At the end of a block, `a * b[n];` can only be the value of a statement expression.
    if (elements >= manyElements && !tokens.is(index + 1, tok::r_brace) &&
        (tokens.is(index, tok::semi, tok::comma) || isAttribute(tokens, index)))
      unit.edits.wrap({name, index - 1}, Layer::Statement, "",
                      " __attribute__((__uninitialized__))");
    if (!tokens.is(index, tok::comma))
      return;
    do
      ++index;
    while (tokens.is(index, tok::star));
    index = tokens.isWord(index) ? index + 1 : 0;
  }
}

} // namespace

void exemptLargeLocals(Unit &unit) {
  const Tokens &tokens = unit.tokens;
  // For each open bracket, whether statements stand directly in it.
  llvm::SmallVector<bool> holdsStatements{false};
  TokenIndex start = 1;
  for (TokenIndex index = 1; index < tokens.end(); ++index) {
    if (index == start && holdsStatements.back() && !tokens.isSystem(index))
      exemptDeclarators(unit, index);
    if (tokens.opens(index))
      holdsStatements.push_back(tokens.is(index, tok::l_brace) &&
                                !opensScopeOfNames(tokens, start, index));
    else if (tokens.partner(index) < index && holdsStatements.size() > 1)
      holdsStatements.pop_back();
    if (tokens.is(index, tok::semi, tok::l_brace, tok::r_brace))
      start = index + 1;
  }
}

} // namespace heapwarden::rewrite
