#include "tool/rewrite/hooks.h"

using llvm::StringRef;

namespace heapwarden {
namespace {

constexpr StringRef runtimeHooks = R"(
$RUNTIME void __heapwarden_made(const volatile void *, const char *, const char *, unsigned long) $UNREAD_FIRST;
$RUNTIME int __heapwarden_releasing(const volatile void *, const char *, const char *, unsigned long) $UNREAD_FIRST;
)";

// --bounds skips an object whose size the compiler can see, and must not skip a released block.
constexpr StringRef sizeHider = R"(
$FUNCTION void *__heapwarden_hide(void *__p) $NOEXCEPT { __asm__("" : "+r"(__p)); return __p; }
)";

constexpr StringRef mallocHooks = R"(
$FUNCTION void *__heapwarden_block(void *__p, $SITE, const char *__type, $TRAITS) $NOEXCEPT {
  __heapwarden_made(__p, __site, __type, __traits);
  return $HIDE(__p);
}
$FUNCTION char *__heapwarden_text(char *__p, $SITE, const char *__type, $TRAITS) $NOEXCEPT {
  __heapwarden_made(__p, __site, __type, __traits);
  return (char *)$HIDE(__p);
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
template <class Type> struct __heapwarden_class : __heapwarden_if<__is_class(Type) || __is_union(Type)> {};
template <class Type> struct __heapwarden_type : __heapwarden_layout<Type> {
  static $CONSTEXPR $INLINED const char *__heapwarden_name() $NOEXCEPT { return __PRETTY_FUNCTION__; }
};
template <class Type> struct __heapwarden_type<const Type> : __heapwarden_type<Type> {};
template <class Type> struct __heapwarden_type<volatile Type> : __heapwarden_type<Type> {};
template <class Type> struct __heapwarden_type<const volatile Type> : __heapwarden_type<Type> {};
template <class Type> struct __heapwarden_element { typedef __heapwarden_type<Type> __type; typedef char __rank[1]; };
template <class Type, unsigned long __n> struct __heapwarden_element<Type[__n]> : __heapwarden_element<Type> { typedef char __rank[2]; };
template <class Type> typename __heapwarden_element<Type>::__rank &__heapwarden_rank(int);
template <class Type> $TEMPLATE Type *__heapwarden_new(Type *__p, $SITE, $TRAITS) $NOEXCEPT {
  typedef typename __heapwarden_element<Type>::__type __type;
  return $CONSTANT ? __p : (::__heapwarden_made(__p, __site, __type::__heapwarden_name(), __traits | __type::__bits),
      (Type *)$HIDE((void *)__p));
}
template <class Type> $TEMPLATE Type *__heapwarden_delete(Type *__p, $SITE, $TRAITS) $NOEXCEPT {
  typedef typename __heapwarden_element<Type>::__type __type;
  return $CONSTANT || ::__heapwarden_releasing(__p, __site, __type::__heapwarden_name(), __traits | __type::__bits) ? __p : 0;
}
)";

constexpr StringRef classOperandsCxx98 = R"(
template <class Type> $TEMPLATE Type &__heapwarden_delete(Type &__c, const char *, unsigned long,
    typename __heapwarden_class<Type>::__type = 0) { return __c; }
template <class Type> $TEMPLATE Type &__heapwarden_delete(const Type &__c, const char *, unsigned long,
    typename __heapwarden_class<Type>::__type = 0) { return const_cast<Type &>(__c); }
)";

constexpr StringRef classOperandsCxx11 = R"(
template <class Type> struct __heapwarden_class<Type &> : __heapwarden_class<Type> {};
template <class Type> Type *__heapwarden_pointer(Type *);
template <class Type, class = typename __heapwarden_class<Type>::__type>
$TEMPLATE auto __heapwarden_delete(Type &&__c, $SITE, int __traits) noexcept(noexcept(+static_cast<Type &&>(__c)))
    -> decltype(::__heapwarden_pointer(+static_cast<Type &&>(__c))) {
  return ::__heapwarden_delete(+static_cast<Type &&>(__c), __site, __traits);
}
template <class Type, class = typename __heapwarden_class<Type>::__type>
$TEMPLATE Type &&__heapwarden_delete(Type &&__c, const char *, long) noexcept { return static_cast<Type &&>(__c); }
)";

// Tokens alone do not show that `new Name{...}` deduces the arguments of a class template.
constexpr StringRef deducedTypes = R"(
template <template <class...> class> char &__heapwarden_rank(long);
template <template <auto, auto...> class> char &__heapwarden_rank(short);
template <template <class, auto, auto...> class> char &__heapwarden_rank(...);
)";

void useRuntimeHooks(Unit &unit) {
  unit.prelude.addBefore(runtimeHooks);
  if (unit.dialect.checksBounds)
    unit.prelude.addBefore(sizeHider);
}

void useTemplateHooks(Unit &unit) {
  useRuntimeHooks(unit);
  unit.prelude.addBefore(newHooks);
  unit.prelude.addBefore(unit.dialect.hasConstexpr() ? classOperandsCxx11 : classOperandsCxx98);
  if (unit.dialect.deducesClassArguments())
    unit.prelude.addBefore(deducedTypes);
}

std::string traitsLiteral(const Unit &unit, const Candidate &site, Form form,
                          unsigned long traits = 0) {
  if (site.isSystem)
    traits |= __heapwarden_in_system_header;
  if (site.kind == Candidate::Delete)
    traits |= unit.candidates.deleteFlags();
  if (site.kind == Candidate::Delete && unit.tokens.is(site.token - 1, tok::coloncolon))
    traits |= __heapwarden_global_delete;
  return hexLiteral(traits | form);
}

/// The site, type and traits that the hooks without deduction take.
std::string typedArguments(Unit &unit, const Candidate &site, Form form, const KnownType &type) {
  useRuntimeHooks(unit);
  unit.prelude.addBefore(mallocHooks);
  return unit.siteLiteral(site.token) + ", " +
         (type.spelling.empty() ? "0" : stringLiteral(type.spelling)) + ", " +
         traitsLiteral(unit, site, form, type.traits);
}

} // namespace

std::string Unit::siteLiteral(TokenIndex token) const {
  const Place place = tokens.place(token);
  return stringLiteral(dialect.mapPath(place.path) + ":" + std::to_string(place.line));
}

std::string Unit::hookName(const llvm::Twine &stem) const {
  return ((dialect.isCxx ? "::__heapwarden_" : "__heapwarden_") + stem).str();
}

void hookNew(Unit &unit, Candidate &site, TokenRange expression, Form form,
             std::optional<TokenRange> possibleArray, unsigned long flags) {
  useTemplateHooks(unit);
  std::string traits = traitsLiteral(unit, site, form, flags);
  if (possibleArray)
    traits +=
        " + sizeof(::__heapwarden_rank< " + unit.tokens.spelling(*possibleArray) + " >(0)) - 1";
  unit.edits.wrap(expression, Layer::Result, "::__heapwarden_new(",
                  ", " + unit.siteLiteral(site.token) + ", " + traits + ")");
  site.state = Candidate::Hooked;
}

void hookDelete(Unit &unit, Candidate &site, TokenRange operand, Form form) {
  useTemplateHooks(unit);
  unit.edits.wrap(operand, Layer::Operand, "::__heapwarden_delete(",
                  ", " + unit.siteLiteral(site.token) + ", " + traitsLiteral(unit, site, form) +
                      ")");
  site.state = Candidate::Hooked;
}

void hookNewOfType(Unit &unit, Candidate &site, TokenRange expression, Form form,
                   const KnownType &type) {
  unit.edits.wrap(expression, Layer::Result,
                  "((__typeof__(" + unit.tokens.spelling(expression) +
                      "))__heapwarden_block((void *)",
                  ", " + typedArguments(unit, site, form, type) + "))");
  site.state = Candidate::Hooked;
}

void hookDeleteOfType(Unit &unit, Candidate &site, TokenRange operand, Form form,
                      const KnownType &type) {
  unit.edits.wrap(operand, Layer::Operand,
                  "(__typeof__(+" + unit.tokens.spelling(operand) + "))__heapwarden_free((void *)",
                  ", " + typedArguments(unit, site, form, type) + ")");
  site.state = Candidate::Hooked;
}

void hookMallocCall(Unit &unit, Candidate &site, TokenRange call, const KnownType &type) {
  const Form form = findMallocFunction(unit.tokens.spelling(site.token))->form;
  const std::string rest = ", " + typedArguments(unit, site, form, type) + ")";
  const TokenIndex paren = unit.tokens.partner(call.last);
  const TokenRange arguments{paren + 1, call.last - 1};
  switch (form) {
  case __heapwarden_form_free:
    unit.edits.wrap(arguments, Layer::Operand, unit.hookName("free("), rest);
    break;
  case __heapwarden_form_posix_memalign:
    // Its result comes back through an argument, so the hook makes the call.
    unit.edits.wrap({call.first, paren - 1}, Layer::Operand, unit.hookName("posix_memalign("), "");
    unit.edits.replace(paren, ", ");
    unit.edits.replace(call.last, rest);
    break;
  case __heapwarden_form_strdup:
  case __heapwarden_form_strndup:
    unit.edits.wrap(call, Layer::Result, unit.hookName("text("), rest);
    break;
  default:
    unit.edits.wrap(call, Layer::Result, unit.hookName("block("), rest);
  }
  site.state = Candidate::Hooked;
}

} // namespace heapwarden
