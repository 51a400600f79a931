#include "tool/rewrite/bounds_hooks.h"

#include "llvm/ADT/StringExtras.h"

#include <heapwarden/access_abi.h>

using llvm::StringRef;

namespace heapwarden {
namespace {

static_assert(__heapwarden_how_has_base == 2 && __heapwarden_how_fixed_base == 4 &&
              __heapwarden_how_whole == 8 && __heapwarden_how_size_shift == 8 &&
              __heapwarden_how_offset_shift == 32);

// An object whose size the compiler can see needs no call, so it can stay in registers.
// Without `cold`, GCC lays each refill in the loop, and every access takes a branch around it.
constexpr StringRef checks = R"(
struct __heapwarden_window { $SIZE __shift, __limit; };
struct __heapwarden_watch { struct __heapwarden_window __window; const $SIZE *__record; $SIZE __seen; };
$PURE void *__heapwarden_access($POINTER, $POINTER, $SIZE, const char *) $UNREAD_FIRST $UNREAD_SECOND;
$PURE __attribute__((__cold__)) struct __heapwarden_window __heapwarden_refill($POINTER, $POINTER, $SIZE, const char *) $UNREAD_FIRST $UNREAD_SECOND;
$PURE __attribute__((__cold__)) struct __heapwarden_watch __heapwarden_rewatch($POINTER, $POINTER, $SIZE, const char *) $UNREAD_FIRST $UNREAD_SECOND;
$FUNCTION int __heapwarden_fits($POINTER __p, $SIZE __how) {
  return __builtin_object_size((const void *)__p, 2) > (__how >> 32) + (__how >> 8 & 0xffffff) - 1;
}
$FUNCTION void *__heapwarden_check($POINTER __p, $ACCESS) {
  return __heapwarden_fits(__p, __how) ? (void *)__p : __heapwarden_access(__p, __base, __how, __site);
}
$FUNCTION int __heapwarden_covers(const struct __heapwarden_window *__w, $POINTER __p, $POINTER __base, $SIZE __how) {
  return ($SIZE)__p + __w->__shift < __w->__limit && ((__how & 6) != 2 || ($SIZE)__base + __w->__shift < __w->__limit);
}
$FUNCTION void *__heapwarden_check_in($POINTER __p, $ACCESS, struct __heapwarden_window *__w) {
  if (__heapwarden_fits(__p, __how) || __builtin_expect(__heapwarden_covers(__w, __p, __base, __how), 1))
    return (void *)__p;
  *__w = __heapwarden_refill(__p, __base, __how, __site);
  return __w->__limit ? (void *)__p : (void *)-__w->__shift;
}
$FUNCTION void *$CHECK_WATCHING($POINTER __p, $ACCESS, struct __heapwarden_watch *__w) {
  if (__heapwarden_fits(__p, __how) ||
      __builtin_expect(__heapwarden_covers(&__w->__window, __p, __base, __how) && *__w->__record == __w->__seen, 1))
    return (void *)__p;
  *__w = __heapwarden_rewatch(__p, __base, __how, __site);
  return __w->__window.__limit ? (void *)__p : (void *)-__w->__window.__shift;
}
)";

// An operator may read only part of a class, so one byte stands for it.
constexpr StringRef templates = R"(
template <class Type, class = char[1]> struct __heapwarden_whole { static const $SIZE __bits = 0; };
template <class Type> struct __heapwarden_whole<Type, char[sizeof(Type) != 0]> {
  static const $SIZE __bits = (__is_class(Type) || __is_union(Type) ? !__is_empty(Type) : sizeof(Type) & 0xffffff) << 8;
};
template <class Type> $TEMPLATE Type *__heapwarden_at(Type *__p, $ACCESS) $NOEXCEPT {
  return $CONSTANT ? __p : (Type *)::$CHECK(($POINTER)__p, __base, __how & 8 ? __how | __heapwarden_whole<Type>::__bits : __how, __site);
}
template <class Type, class Window> $TEMPLATE Type *__heapwarden_at(Type *__p, $ACCESS, Window *__w) $NOEXCEPT {
  return $CONSTANT ? __p : (Type *)::__heapwarden_check_in(__p, __base, __how & 8 ? __how | __heapwarden_whole<Type>::__bits : __how, __site, __w);
}
)";

constexpr StringRef unknownOperands = R"(
template <class Type> $TEMPLATE Type &__heapwarden_dereferenced(Type &__c, $SIZE, const char *) noexcept { return __c; }
template <class Type> $TEMPLATE Type *__heapwarden_dereferenced(Type *__p, $SIZE __how, $SITE) noexcept {
  return ::__heapwarden_at(__p, nullptr, __how, __site);
}
template <class Range> struct __heapwarden_indexer {
  Range __range; $POINTER __base; $SIZE __how; $SITE;
  $TEMPLATE auto operator[](long __i) const -> decltype(__range[__i]) {
    return *::__heapwarden_at(__builtin_addressof(__range[__i]), __base, __how | 2, __site);
  }
};
template <class Type> $TEMPLATE Type &__heapwarden_indexed(Type &__c, $SIZE, const char *) noexcept { return __c; }
template <class Type> $TEMPLATE __heapwarden_indexer<Type *> __heapwarden_indexed(Type *__p, $SIZE __how, $SITE) noexcept {
  return {__p, __p, __how, __site};
}
template <class Type> $TEMPLATE Type &__heapwarden_container(Type &__c, $SIZE, const void *) noexcept { return __c; }
template <class Type> $TEMPLATE auto __heapwarden_container(Type &__c, $SIZE __how, $SITE) noexcept
    -> decltype((void)*__c.data(), __heapwarden_indexer<Type &>{__c, nullptr, 0, nullptr}) {
  return {__c, __c.data(), __how, __site};
}
)";

StringRef uncachedCheck(const Dialect &dialect) {
  return dialect.optimizes ? "__heapwarden_check" : "__heapwarden_access";
}

/// C++ overloads one name, for the sake of its template.
StringRef cachedCheck(const Dialect &dialect, bool isWatchful) {
  return isWatchful && !dialect.isCxx ? "__heapwarden_check_watching" : "__heapwarden_check_in";
}

void useHooks(Unit &unit, StringRef text) {
  if (unit.prelude.isFirstUse(text.take_front(100)))
    unit.prelude.addBefore(expand(text, {{"POINTER", "const volatile void *"},
                                         {"ACCESS", "$POINTER __base, $SIZE __how, $SITE"},
                                         {"CHECK_WATCHING", cachedCheck(unit.dialect, true).str()},
                                         {"CHECK", uncachedCheck(unit.dialect).str()}}));
}

void useHooks(Unit &unit) {
  useHooks(unit, checks);
  if (unit.dialect.isCxx)
    useHooks(unit, templates);
}

std::string howAndSite(const Unit &unit, const AccessSite &site) {
  constexpr unsigned long mostBytes = 0xffffff;
  const Access &access = site.access;
  unsigned long how = access.offset << __heapwarden_how_offset_shift;
  if (access.use == Use::Write)
    how |= __heapwarden_how_write;
  if (!site.base.empty())
    how |= __heapwarden_how_has_base;
  if (site.baseIsFixed)
    how |= __heapwarden_how_fixed_base;
  if (access.use != Use::Bind && access.size)
    how |= std::min(*access.size, mostBytes) << __heapwarden_how_size_shift;
  else if (access.use != Use::Bind)
    how |= __heapwarden_how_whole;
  return hexLiteral(how) + ", " + unit.siteLiteral(site.token);
}

/// The text around a pointer, whose copy `sample` gives its type where a cast is needed.
std::pair<std::string, std::string> hookCall(Unit &unit, const AccessSite &site,
                                             llvm::function_ref<std::string()> sample) {
  useHooks(unit);
  const StringRef null = unit.dialect.hasConstexpr() ? "nullptr" : "0";
  const std::string after = ", " + (site.base.empty() ? null.str() : site.base) + ", " +
                            howAndSite(unit, site) +
                            (site.window.empty() ? ")" : ", &" + site.window + ")");
  if (!unit.dialect.isCxx) {
    const StringRef hook = site.window.empty() ? uncachedCheck(unit.dialect)
                                               : cachedCheck(unit.dialect, site.windowIsWatchful);
    return {"((__typeof__(" + sample() + "))" + hook.str() + "(", after + ")"};
  }
  if (site.keepsTypeByCast)
    return {"static_cast<__typeof__(" + sample() + ")>(::__heapwarden_at(", after + ")"};
  return {"::__heapwarden_at(", after};
}

} // namespace

void hookPointer(Unit &unit, TokenRange pointer, const AccessSite &site) {
  const auto [before, after] =
      hookCall(unit, site, [&] { return unit.tokens.spelling(pointer) + " + 0"; });
  unit.edits.wrap(pointer, Layer::Operand, before, after);
}

void hookObject(Unit &unit, TokenRange object, const AccessSite &site) {
  const auto [before, after] =
      hookCall(unit, site, [&] { return "&" + unit.tokens.spelling(object); });
  // A class may overload unary &.
  const bool isCxx = unit.dialect.isCxx;
  unit.edits.wrap(object, Layer::Result, "(*" + before + (isCxx ? "__builtin_addressof(" : "&"),
                  (isCxx ? ")" : "") + after + ")");
}

void hookImplicitThis(Unit &unit, TokenRange member, const AccessSite &site) {
  const auto [before, after] = hookCall(unit, site, [] { return "this"; });
  unit.edits.wrap(member, Layer::Qualifier, before + "this" + after + "->", "");
}

void hookSmartPointer(Unit &unit, TokenRange smart, const AccessSite &site) {
  const auto [before, after] = hookCall(unit, site, [] { return ""; });
  unit.edits.wrap(smart, Layer::Operand, before, ".operator->()" + after);
}

void hookUnknownOperand(Unit &unit, TokenRange variable, UnknownOperand kind,
                        const AccessSite &site) {
  useHooks(unit);
  useHooks(unit, unknownOperands);
  const StringRef hook = kind == UnknownOperand::Dereferenced ? "dereferenced("
                         : kind == UnknownOperand::Indexed    ? "indexed("
                                                              : "container(";
  unit.edits.wrap(variable, Layer::Operand, "::__heapwarden_" + hook,
                  ", " + howAndSite(unit, site) + ")");
}

void declareWindows(Unit &unit, TokenRange loop, llvm::ArrayRef<std::string> windows,
                    bool areWatchful) {
  const std::string type = areWatchful ? "__heapwarden_watch " : "__heapwarden_window ";
  const std::string null = unit.dialect.hasConstexpr() ? "nullptr" : "0";
  const std::string empty = areWatchful ? " = {{0, 0}, " + null + ", 0}" : " = {0, 0}";
  unit.edits.wrap(loop, Layer::Statement,
                  "{ struct " + type + llvm::join(windows, empty + ", ") + empty + "; ", " }");
}

} // namespace heapwarden
