#include "tool/rewrite/parse_text.h"

#include "tool/rewrite/slice.h"

using llvm::StringRef;

namespace heapwarden {
namespace {

constexpr StringRef builtinShims = R"(
#define __builtin_va_arg_pack() 0
#define __builtin_va_arg_pack_len() 0
#define __builtin_has_attribute(...) 0
#define __builtin_shuffle(vector, ...) (vector)
#define __malloc__(...) __malloc__
#define __float80 long double
#define _Decimal32 float
#define _Decimal64 double
#define _Decimal128 long double
)";

// Keywords in GCC's C, and in its C++ from version 13 on. Before that glibc defines them.
constexpr StringRef floatShims = R"(
#define _Float32 float
#define _Float64 double
#define _Float32x double
#define _Float64x long double
#define _Float128 __float128
)";

// Stands for `Sequence<__integer_pack(n)...>`, whose arguments start with the integers' type or
// not.
constexpr StringRef integerPackShims = R"(
template <template <unsigned long...> class Sequence> struct __heapwarden_indices {
  template <class, unsigned long... n> struct of { typedef Sequence<n...> type; };
};
#define __hw_indices(S, n) typename __make_integer_seq<__heapwarden_indices<S>::template of, unsigned long, n>::type
#define __hw_integers(S, T, n) __make_integer_seq<S, T, n>
)";

void overwrite(std::string &text, unsigned begin, unsigned end, StringRef replacement = "") {
  std::fill(llvm::copy(replacement, text.begin() + begin), text.begin() + end, ' ');
}

void shimIntegerPack(const Tokens &tokens, TokenIndex builtin, std::string &text) {
  const TokenIndex close = tokens.partner(builtin + 1);
  const bool hasType = tokens.is(builtin - 1, tok::comma) && builtin > 4;
  const TokenIndex sequence = builtin - (hasType ? 4 : 2);
  if (!tokens.is(close + 1, tok::ellipsis) || !tokens.is(close + 2, tok::greater) ||
      !tokens.is(sequence + 1, tok::less))
    return;
  const std::string call = (hasType ? "__hw_integers(" : "__hw_indices(") +
                           tokens.spelling(sequence).str() + "," +
                           (hasType ? tokens.spelling({builtin - 2, builtin - 1}) : "") +
                           tokens.spelling({builtin + 2, close});
  overwrite(text, tokens.offset(sequence), tokens.endOffset(close + 2), call);
}

std::string shimGcc(const Unit &unit, std::string &text) {
  const Tokens &tokens = unit.tokens;
  std::string shims = builtinShims.str();
  if (!tokens.text().contains("typedef float _Float32;"))
    shims += floatShims;
  if (unit.dialect.hasConstexpr()) {
    shims += integerPackShims;
    for (TokenIndex index = 3; index < tokens.end(); ++index)
      if (tokens.isWord(index, {"__integer_pack"}) && tokens.is(index + 1, tok::l_paren))
        shimIntegerPack(tokens, index, text);
  }
  return shims;
}

} // namespace

ParseText makeParseText(const Unit &unit, Extent extent) {
  const Tokens &tokens = unit.tokens;
  ParseText parse{tokens.text().str(), ""};
  // Under -g3 the text holds its #define lines, which must not apply a second time.
  for (const Directive &directive : tokens.directives())
    if (!directive.isPragma)
      overwrite(parse.text, directive.begin, directive.end);
  if (!unit.dialect.forClang)
    parse.shims = shimGcc(unit, parse.text);
  if (extent == Extent::Slice)
    for (const TokenRange range : unneededDeclarations(unit))
      overwrite(parse.text, tokens.offset(range.first), tokens.endOffset(range.last));
  return parse;
}

} // namespace heapwarden
