#include "tool/rewrite/parse/gcc_shims.h"

using llvm::StringRef;

namespace heapwarden::rewrite {
namespace {

constexpr StringRef builtinShims = R"(
#define __builtin_va_arg_pack() 0
#define __builtin_va_arg_pack_len() 0
#define __builtin_has_attribute(...) 0
#define __builtin_shuffle(vector, ...) (vector)
#define __builtin_assoc_barrier(...) (__VA_ARGS__)
#define __builtin_speculation_safe_value(value, ...) (value)
#define __builtin_clear_padding(...) ((void)0)
#define __builtin_is_corresponding_member(...) false
#define __builtin_is_pointer_interconvertible_with_class(...) false
#define __malloc__(...) __malloc__
#if !__has_builtin(__builtin_c23_va_start)
#define __builtin_c23_va_start(...) ((void)0)
#endif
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

// libstdc++ overloads and specializes for each of them, so in C++ they must be types of their own.
constexpr StringRef floatClassShims = R"(
template <class T, int> struct __hw_float {
  __hw_float() = default;
  constexpr __hw_float(T value) : value(value) {}
  constexpr operator T() const { return value; }
  T value;
};
typedef __hw_float<float, 0> _Float32;
typedef __hw_float<double, 0> _Float64;
typedef __hw_float<double, 1> _Float32x;
typedef __hw_float<long double, 0> _Float64x;
typedef __hw_float<__float128, 0> _Float128;
#define __hw_b __bf16()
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

// libstdc++ uses these from version 14 on. Its class templates of the same names are left alone,
// since no parenthesis follows them.
constexpr StringRef traitShims = R"(
#define __remove_reference(...) __remove_reference_t(__VA_ARGS__)
#define __is_invocable(...) (sizeof(::__hw_invocable<__VA_ARGS__>(0)) > 1)
#define __is_nothrow_invocable(...) (sizeof(::__hw_invocable<__VA_ARGS__>(0)) > 2)
#if !__has_builtin(__builtin_is_virtual_base_of)
#define __builtin_is_virtual_base_of(...) false
#endif
#define __hw_returns(...) noexcept(noexcept(__VA_ARGS__)) -> decltype(__VA_ARGS__)
template <class T> T &&__hw_value() noexcept;
template <class F, class... A> auto __hw_invoke(int, F &&, A &&...) __hw_returns(__hw_value<F>()(__hw_value<A>()...));
template <class M, class C, class O, class... A> auto __hw_invoke(int, M C::*m, O &&, A &&...) __hw_returns((__hw_value<O>().*m)(__hw_value<A>()...));
template <class M, class C, class O, class... A> auto __hw_invoke(long, M C::*m, O &&, A &&...) __hw_returns(((*__hw_value<O>()).*m)(__hw_value<A>()...));
template <class M, class C, class O, class... A> auto __hw_invoke(char, M C::*m, O &&, A &&...) __hw_returns((__hw_value<O>().get().*m)(__hw_value<A>()...));
template <class M, class C, class O> auto __hw_invoke(short, M C::*m, O &&) __hw_returns(__hw_value<O>().*m);
template <class M, class C, class O> auto __hw_invoke(float, M C::*m, O &&) __hw_returns((*__hw_value<O>()).*m);
template <class... T> char (&__hw_invocable(int))[2 + noexcept(::__hw_invoke(0, __hw_value<T>()...))];
template <class...> char __hw_invocable(...);
)";

/// Clang lacks the suffixes of the _FloatN types and of bfloat16.
void dropFloatSuffix(const Tokens &tokens, TokenIndex number, std::string &copy) {
  const StringRef literal = tokens.spelling(number);
  if (!literal.contains_insensitive(literal.starts_with_insensitive("0x") ? 'p' : '.'))
    return;
  // This is how libstdc++ names the type.
  if (literal == "0.0bf16" && tokens.isWord(number - 2, {"__decltype", "decltype"}))
    return overwrite(copy, tokens.offset(number), tokens.endOffset(number), "__hw_b");
  for (const StringRef suffix : {"bf16", "f32", "f64", "f128", "f32x", "f64x"})
    if (literal.ends_with_insensitive(suffix))
      overwrite(copy, tokens.endOffset(number) - suffix.size(), tokens.endOffset(number));
}

void shimIntegerPack(const Tokens &tokens, TokenIndex builtin, std::string &copy) {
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
  overwrite(copy, tokens.offset(sequence), tokens.endOffset(close + 2), call);
}

} // namespace

std::string shimGcc(const Unit &unit, std::string &copy) {
  const Tokens &tokens = unit.tokens;
  std::string shims = builtinShims.str();
  const bool lacksFloats = !tokens.text().contains("typedef float _Float32;");
  const bool floatsAreClasses = lacksFloats && unit.dialect.hasConstexpr();
  if (lacksFloats)
    shims += floatsAreClasses ? floatClassShims : floatShims;
  if (unit.dialect.hasConstexpr())
    shims += (integerPackShims + traitShims).str();
  for (TokenIndex index = 3; index < tokens.end(); ++index)
    if (tokens.is(index, tok::numeric_constant))
      dropFloatSuffix(tokens, index, copy);
    else if (floatsAreClasses && tokens.isWord(index, {"_Complex", "__complex__"}) &&
             tokens.spelling(index + 1).starts_with("_Float"))
      overwrite(copy, tokens.offset(index), tokens.endOffset(index));
    else if (tokens.isWord(index, {"__integer_pack"}) && tokens.is(index + 1, tok::l_paren))
      shimIntegerPack(tokens, index, copy);
  return shims;
}

} // namespace heapwarden::rewrite
