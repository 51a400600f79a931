// What the hooks for new and delete deduce of a type, without the standard library.
#ifndef HEAPWARDEN_HOOKS_TYPE_TRAITS_H
#define HEAPWARDEN_HOOKS_TYPE_TRAITS_H

#include "attributes.h"

#include <heapwarden/hook_abi.h>

#define HEAPWARDEN_IS_CLASS(Type) (__is_class(Type) || __is_union(Type))
#define HEAPWARDEN_FLAG_IF(condition, flag) ((condition) ? (unsigned long)(flag) : 0)

template <bool, class = char> struct __heapwarden_if {};
template <class Type> struct __heapwarden_if<true, Type> {
  typedef Type __type;
};

// Holds for an incomplete type too. The runtime reads the name from the parameter called `Type`.
template <class Type> struct __heapwarden_type {
  typedef Type __bare;
  static HEAPWARDEN_CONSTEXPR HEAPWARDEN_INLINED __attribute__((__visibility__("hidden")))
  const char *
  __heapwarden_name() HEAPWARDEN_NOEXCEPT {
    return __PRETTY_FUNCTION__;
  }
};
template <class Type> struct __heapwarden_type<const Type> : __heapwarden_type<Type> {};
template <class Type> struct __heapwarden_type<volatile Type> : __heapwarden_type<Type> {};
template <class Type> struct __heapwarden_type<const volatile Type> : __heapwarden_type<Type> {};

// The type without array bounds and qualifiers.
template <class Type> struct __heapwarden_element : __heapwarden_type<Type> {
  typedef char __rank[1];
};
template <class Type, unsigned long __n>
struct __heapwarden_element<Type[__n]> : __heapwarden_element<Type> {
  typedef char __rank[2];
};

// The result's size is 2 for an array, and otherwise 1.
template <class Type> typename __heapwarden_element<Type>::__rank &__heapwarden_rank(int);
#if __cplusplus >= 201703L
// Tokens alone do not show that `new Name{...}` deduces the arguments of a class template.
template <template <class...> class> char &__heapwarden_rank(long);
template <template <auto, auto...> class> char &__heapwarden_rank(short);
template <template <class, auto, auto...> class> char &__heapwarden_rank(...);
#endif

template <class> struct __heapwarden_incomplete {
  static const unsigned long __bits = 0;
};
template <> struct __heapwarden_incomplete<void> {
  static const unsigned long __bits = __heapwarden_is_void;
};

template <class Type> struct __heapwarden_layout {
  static const unsigned long __bits =
      sizeof(Type) << __heapwarden_size_shift |
      HEAPWARDEN_FLAG_IF(HEAPWARDEN_IS_CLASS(Type), __heapwarden_is_class) |
      HEAPWARDEN_FLAG_IF(!__has_trivial_destructor(Type), __heapwarden_has_destructor) |
      HEAPWARDEN_FLAG_IF(__has_virtual_destructor(Type), __heapwarden_has_virtual_destructor);
};

// Which operator delete a complete type is released by. `__single` and `__array` are the flags for
// the two forms of expression. C++98 cannot ask a class, so there it may always have its own.
template <class Type, bool __is_a_class = HEAPWARDEN_IS_CLASS(Type)> struct __heapwarden_operators {
  static const bool __has_own = __is_a_class;
  static const unsigned long __single = HEAPWARDEN_FLAG_IF(!__has_own, __heapwarden_global_delete);
  static const unsigned long __array = __single;
};

#ifdef HEAPWARDEN_CXX11
namespace std {
struct destroying_delete_t;
}

template <class Type> Type &&__heapwarden_value();

// Stands for std::align_val_t, which need not have been declared.
struct __heapwarden_alignment {
  template <class Type, class = typename __heapwarden_if<__is_enum(Type)>::__type>
  operator Type() const;
};

// Defines `name<Type, Rest...>(0)`, whose size is 2 if the expression is valid, and otherwise 1.
#define HEAPWARDEN_PROBE(name, ...)                                                                \
  template <class Type, class... Rest> char (&name(decltype(__VA_ARGS__, 0)))[2];                  \
  template <class, class...> char name(...)
#define HEAPWARDEN_IS_VALID(...) (sizeof(__VA_ARGS__(0)) == 2)
#define HEAPWARDEN_ARGUMENTS ::__heapwarden_value<Type *>(), ::__heapwarden_value<Rest>()...

HEAPWARDEN_PROBE(__heapwarden_deletes, delete ::__heapwarden_value<Type *>());
HEAPWARDEN_PROBE(__heapwarden_deletes_array, delete[] ::__heapwarden_value<Type *>());
HEAPWARDEN_PROBE(__heapwarden_calls, Type::operator delete(HEAPWARDEN_ARGUMENTS));
HEAPWARDEN_PROBE(__heapwarden_calls_array, Type::operator delete[](HEAPWARDEN_ARGUMENTS));

// Whether the operator takes these arguments, followed by nothing, a size, an alignment, or both.
#define HEAPWARDEN_HAS_OPERATOR(probe, ...)                                                        \
  (HEAPWARDEN_IS_VALID(::probe<__VA_ARGS__>) ||                                                    \
   HEAPWARDEN_IS_VALID(::probe<__VA_ARGS__, unsigned long>) ||                                     \
   HEAPWARDEN_IS_VALID(::probe<__VA_ARGS__, __heapwarden_alignment>) ||                            \
   HEAPWARDEN_IS_VALID(::probe<__VA_ARGS__, unsigned long, __heapwarden_alignment>))

// The probes see only public members. So a class that they cannot delete may have any operator.
template <class Type> struct __heapwarden_operators<Type, true> {
  static const bool __is_public = HEAPWARDEN_IS_VALID(::__heapwarden_deletes<Type>);
  static const bool __destroys =
      HEAPWARDEN_HAS_OPERATOR(__heapwarden_calls, Type, std::destroying_delete_t);
  static const bool __has_own = __destroys || HEAPWARDEN_HAS_OPERATOR(__heapwarden_calls, Type);
  static const unsigned long __single =
      HEAPWARDEN_FLAG_IF(__is_public && !__has_own, __heapwarden_global_delete) |
      HEAPWARDEN_FLAG_IF(__destroys || (!__is_public && !__has_own && __cplusplus > 201703L),
                         __heapwarden_may_destroy);
  static const unsigned long __array =
      HEAPWARDEN_FLAG_IF(HEAPWARDEN_IS_VALID(::__heapwarden_deletes_array<Type>) &&
                             !HEAPWARDEN_HAS_OPERATOR(__heapwarden_calls_array, Type),
                         __heapwarden_global_delete);
};
#endif

#endif
