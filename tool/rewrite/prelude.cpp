#include "tool/rewrite/prelude.h"

#include "llvm/ADT/StringExtras.h"

using llvm::StringRef;

namespace heapwarden {
namespace {

// These texts are not preprocessed, so `$NAME` stands in for macros. They are valid from C89 and
// C++98 on. A hook holds no static data, and is always inlined, so the runtime sees the user's
// frame.

constexpr StringRef mallocHooks = R"(
$RUNTIME void __heapwarden_made(const volatile void *, const char *, const char *, unsigned long) $NOT_READ;
$RUNTIME int __heapwarden_releasing(const volatile void *, const char *, const char *, unsigned long) $NOT_READ;
$FUNCTION void *__heapwarden_block(void *__p, $SITE, const char *__type, $TRAITS) $NOEXCEPT {
  __heapwarden_made(__p, __site, __type, __traits);
  return __p;
}
$FUNCTION char *__heapwarden_text(char *__p, $SITE, const char *__type, $TRAITS) $NOEXCEPT {
  __heapwarden_made(__p, __site, __type, __traits);
  return __p;
}
$FUNCTION void *__heapwarden_free(void *__p, $SITE, const char *__type, $TRAITS) $NOEXCEPT {
  return __heapwarden_releasing(__p, __site, __type, __traits) ? __p : (void *)0;
}
$FUNCTION int __heapwarden_posix_memalign(int (*__call)(void **, unsigned long, unsigned long),
    void **__p, unsigned long __alignment, unsigned long __size, $SITE, const char *__type, $TRAITS) $NOEXCEPT {
  int __error = __call(__p, __alignment, __size);
  if (!__error) __heapwarden_made(*__p, __site, __type, __traits);
  return __error;
}
)";

static_assert(__heapwarden_is_class == 0x200 && __heapwarden_has_destructor == 0x400 &&
              __heapwarden_has_virtual_destructor == 0x800 && __heapwarden_is_void == 0x1000 &&
              __heapwarden_size_shift == 24 &&
              __heapwarden_form_new_array == __heapwarden_form_new + 1);

// __heapwarden_type is chosen by the pointee, and passes arrays and qualifiers on to the element.
// A class that converts to a pointer comes back unchanged unless unary plus finds that pointer.
constexpr StringRef newHooks = R"(
template <class Type, class = char> struct __heapwarden_layout { static const unsigned long __bits = 0; };
template <> struct __heapwarden_layout<void> { static const unsigned long __bits = 0x1000; };
template <bool> struct __heapwarden_if {};
template <> struct __heapwarden_if<true> { typedef char __type; };
template <class Type> struct __heapwarden_layout<Type, typename __heapwarden_if<sizeof(Type) != 0>::__type> {
  static const unsigned long __bits = sizeof(Type) << 24 | (__is_class(Type) || __is_union(Type)) << 9 |
      !__has_trivial_destructor(Type) << 10 | __has_virtual_destructor(Type) << 11;
};
template <class Type> struct __heapwarden_type : __heapwarden_layout<Type> {
  static $TEMPLATE const char *__heapwarden_name() $NOEXCEPT { return __PRETTY_FUNCTION__; }
};
template <class Type> struct __heapwarden_type<const Type> : __heapwarden_type<Type> {};
template <class Type> struct __heapwarden_type<volatile Type> : __heapwarden_type<Type> {};
template <class Type> struct __heapwarden_type<const volatile Type> : __heapwarden_type<Type> {};
template <class Type> struct __heapwarden_element { typedef __heapwarden_type<Type> __type; typedef char __rank[1]; };
template <class Type, unsigned long __n> struct __heapwarden_element<Type[__n]> : __heapwarden_element<Type> { typedef char __rank[2]; };
template <class Type> typename __heapwarden_element<Type>::__rank &__heapwarden_rank();
template <class Type> $TEMPLATE Type *__heapwarden_new(Type *__p, $SITE, $TRAITS) $NOEXCEPT {
  typedef typename __heapwarden_element<Type>::__type __type;
  return $CONSTANT ? __p : (::__heapwarden_made(__p, __site, __type::__heapwarden_name(), __traits | __type::__bits), __p);
}
template <class Type> $TEMPLATE Type *__heapwarden_delete(Type *__p, $SITE, $TRAITS) $NOEXCEPT {
  typedef typename __heapwarden_element<Type>::__type __type;
  return $CONSTANT || ::__heapwarden_releasing(__p, __site, __type::__heapwarden_name(), __traits | __type::__bits) ? __p : 0;
}
)";

constexpr StringRef classOperandsCxx98 = R"(
template <class Type> $TEMPLATE Type &__heapwarden_delete(Type &__c, const char *, unsigned long,
    typename __heapwarden_if<__is_class(Type) || __is_union(Type)>::__type = 0) { return __c; }
template <class Type> $TEMPLATE Type &__heapwarden_delete(const Type &__c, const char *, unsigned long,
    typename __heapwarden_if<__is_class(Type) || __is_union(Type)>::__type = 0) { return const_cast<Type &>(__c); }
)";

constexpr StringRef classOperandsCxx11 = R"(
template <class Type> struct __heapwarden_class : __heapwarden_if<__is_class(Type) || __is_union(Type)> {};
template <class Type> struct __heapwarden_class<Type &> : __heapwarden_class<Type> {};
template <class Type> Type *__heapwarden_pointer(Type *);
template <class Type, class = typename __heapwarden_class<Type>::__type>
$TEMPLATE auto __heapwarden_delete(Type &&__c, $SITE, int __traits) noexcept(noexcept(+static_cast<Type &&>(__c)))
    -> decltype(::__heapwarden_pointer(+static_cast<Type &&>(__c))) {
  return ::__heapwarden_delete(+static_cast<Type &&>(__c), __site, __traits);
}
template <class Type, class = typename __heapwarden_class<Type>::__type>
$TEMPLATE Type &&__heapwarden_delete(Type &&__c, const char *, long) noexcept { return static_cast<Type &&>(__c); }
template <template <class...> class> char &__heapwarden_rank();
)";

std::string expand(StringRef text, const Dialect &dialect) {
  const std::string attributes = std::string("__always_inline__, __no_instrument_function__, "
                                             "__no_profile_instrument_function__, ") +
                                 (dialect.forClang ? "__nodebug__" : "__artificial__");
  const bool hasConstexpr = dialect.hasConstexpr();
  const std::string cxxInline =
      "inline __attribute__((" + attributes + ", __visibility__(\"hidden\")))";
  const std::pair<StringRef, std::string> macros[] = {
      {"RUNTIME", std::string(dialect.isCxx ? "extern \"C\"" : "extern") +
                      " __attribute__((__nothrow__, __visibility__(\"default\")" +
                      (dialect.forClang ? "))" : ", __noplt__))")},
      // GCC otherwise warns that a fresh block is read uninitialised.
      {"NOT_READ", dialect.forClang ? "" : "__attribute__((__access__(__none__, 1)))"},
      // An inline function with external linkage may not call a static one in C.
      {"FUNCTION", dialect.isCxx
                       ? cxxInline
                       : "extern __inline__ __attribute__((__gnu_inline__, " + attributes + "))"},
      {"TEMPLATE", hasConstexpr ? "constexpr " + cxxInline : cxxInline},
      {"NOEXCEPT", hasConstexpr    ? "noexcept"
                   : dialect.isCxx ? "throw()"
                                   : ""},
      {"CONSTANT", hasConstexpr ? "__builtin_is_constant_evaluated()" : "0"},
      {"SITE", "const char *__site"},
      {"TRAITS", "unsigned long __traits"},
  };
  std::string expanded;
  while (!text.empty()) {
    auto [plain, rest] = text.split('$');
    expanded += plain;
    for (const auto &[name, value] : macros)
      if (rest.consume_front(name)) {
        expanded += value;
        break;
      }
    text = rest;
  }
  return expanded;
}

} // namespace

std::string assemble(Unit &unit) {
  // The compilers take the source's name from the first line marker, and GCC takes the working
  // directory from the second. The first is repeated after the prelude to leave the prelude's file.
  const StringRef text = unit.tokens.text();
  const llvm::ArrayRef<Stretch> marked = unit.tokens.stretches().drop_front();
  unsigned start = 0;
  std::string mainMarker = "# 1 \"<stdin>\"\n";
  if (!marked.empty() && marked[0].firstToken == 1) {
    mainMarker = ("# " + llvm::Twine(marked[0].line) + " \"" + marked[0].file + "\"\n").str();
    start = marked[marked.size() > 1 && marked[1].file.ends_with("//") ? 1 : 0].begin;
  }

  std::string hooks = mallocHooks.str();
  if (unit.dialect.isCxx) {
    hooks += newHooks;
    hooks += unit.dialect.hasConstexpr() ? classOperandsCxx11 : classOperandsCxx98;
  }
  std::string result = start == 0 ? mainMarker : text.take_front(start).str();
  result += "# 1 \"" + preludeFileName.str() + "\" 3" + expand(hooks, unit.dialect) + mainMarker;
  unit.edits.apply(start, result);
  return result;
}

} // namespace heapwarden
