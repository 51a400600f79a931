// The hooks around new and delete. They are templates, so each instantiation gives its own type.
//
// A type may be incomplete at one site of a file and complete at the next. A compiler instantiates
// a template once, but resolves overloads afresh at each call. So each hook has one overload for a
// complete type, and one for the rest, which is the worse match because it takes a long.
#ifndef HEAPWARDEN_HOOKS_NEW_DELETE_H
#define HEAPWARDEN_HOOKS_NEW_DELETE_H

#include "type_traits.h"

#define HEAPWARDEN_IF_COMPLETE(Type) typename __heapwarden_if<sizeof(Type) != 0, Type *>::__type
#define HEAPWARDEN_ELEMENT(Type) typename __heapwarden_element<Type>::__bare

#define HEAPWARDEN_MADE(bits)                                                                      \
  (HEAPWARDEN_IS_CONSTANT                                                                          \
       ? __p                                                                                       \
       : (::__heapwarden_made(__p, __site, __heapwarden_element<Type>::__heapwarden_name(),        \
                              __traits | (bits)),                                                  \
          __p))

#define HEAPWARDEN_RELEASING(bits)                                                                 \
  (HEAPWARDEN_IS_CONSTANT ||                                                                       \
           ::__heapwarden_releasing(__p, __site, __heapwarden_element<Type>::__heapwarden_name(),  \
                                    __traits | (bits))                                             \
       ? __p                                                                                       \
       : 0)

template <class Type>
HEAPWARDEN_CONSTANT_FUNCTION HEAPWARDEN_IF_COMPLETE(Type)
    __heapwarden_new(Type *__p, const char *__site, int __traits) HEAPWARDEN_NOEXCEPT {
  return HEAPWARDEN_MADE(__heapwarden_layout<HEAPWARDEN_ELEMENT(Type)>::__bits);
}

// In a template, the result of malloc takes this hook, and it may be cast to anything.
template <class Type>
HEAPWARDEN_CONSTANT_FUNCTION Type *__heapwarden_new(Type *__p, const char *__site,
                                                    long __traits) HEAPWARDEN_NOEXCEPT {
  return HEAPWARDEN_MADE(__heapwarden_incomplete<HEAPWARDEN_ELEMENT(Type)>::__bits);
}

// Follows `new (pointer) Type`. The runtime must forget the memory's old type only if a correct
// delete of the new object could be mistaken for a delete of the old one through the wrong type.
// That cannot happen with a virtual destructor. From C++14 on the global operator is told the size,
// so with that operator the old object must have been just as large.
template <class Type>
HEAPWARDEN_CONSTANT_FUNCTION Type *__heapwarden_place(Type *__p, const char *__site,
                                                      int __traits) HEAPWARDEN_NOEXCEPT {
  typedef HEAPWARDEN_ELEMENT(Type) __bare;
  typedef __heapwarden_operators<__bare> __operators;
  return HEAPWARDEN_IS_CONSTANT || (__has_virtual_destructor(__bare) && !__operators::__has_own) ||
                 (__cplusplus >= 201402L && __operators::__single & __heapwarden_global_delete &&
                  !(__heapwarden_replaceable & HEAPWARDEN_SIZE_BIT(sizeof(__bare))))
             ? __p
             : HEAPWARDEN_MADE(__heapwarden_layout<__bare>::__bits);
}

// `::delete` comes with its flag set.
template <class Type>
HEAPWARDEN_CONSTANT_FUNCTION HEAPWARDEN_IF_COMPLETE(Type)
    __heapwarden_delete(Type *__p, const char *__site, int __traits) HEAPWARDEN_NOEXCEPT {
  typedef HEAPWARDEN_ELEMENT(Type) __bare;
  typedef __heapwarden_operators<__bare> __operators;
  return HEAPWARDEN_RELEASING(__heapwarden_layout<__bare>::__bits |
                              (__traits & __heapwarden_global_delete ? 0
                               : (__traits & 0xff) == __heapwarden_form_delete
                                   ? +__operators::__single
                                   : +__operators::__array));
}

template <class Type>
HEAPWARDEN_CONSTANT_FUNCTION Type *__heapwarden_delete(Type *__p, const char *__site,
                                                       long __traits) HEAPWARDEN_NOEXCEPT {
  return HEAPWARDEN_RELEASING(__heapwarden_incomplete<HEAPWARDEN_ELEMENT(Type)>::__bits |
                              __heapwarden_global_delete);
}

// The operand may be a class that converts to a pointer. It comes back unchanged, unless unary plus
// finds that pointer.
template <class Type> struct __heapwarden_class : __heapwarden_if<HEAPWARDEN_IS_CLASS(Type)> {};

#ifdef HEAPWARDEN_CXX11
template <class Type> struct __heapwarden_class<Type &> : __heapwarden_class<Type> {};
template <class Type> Type *__heapwarden_pointer(Type *);

template <class Type, class = typename __heapwarden_class<Type>::__type>
HEAPWARDEN_CONSTANT_FUNCTION auto
__heapwarden_delete(Type &&__c, const char *__site,
                    int __traits) noexcept(noexcept(+static_cast<Type &&>(__c)))
    -> decltype(::__heapwarden_pointer(+static_cast<Type &&>(__c))) {
  return ::__heapwarden_delete(+static_cast<Type &&>(__c), __site, __traits);
}

template <class Type, class = typename __heapwarden_class<Type>::__type>
HEAPWARDEN_CONSTANT_FUNCTION Type &&__heapwarden_delete(Type &&__c, const char *, long) noexcept {
  return static_cast<Type &&>(__c);
}
#else
template <class Type>
HEAPWARDEN_FUNCTION Type &__heapwarden_delete(Type &__c, const char *, int,
                                              typename __heapwarden_class<Type>::__type = 0) {
  return __c;
}

template <class Type>
HEAPWARDEN_FUNCTION Type &__heapwarden_delete(const Type &__c, const char *, int,
                                              typename __heapwarden_class<Type>::__type = 0) {
  return const_cast<Type &>(__c);
}
#endif

#endif
