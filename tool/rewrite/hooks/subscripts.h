/* The hooks of --bounds. Each takes the index of a subscript, and returns the one to use. */
#ifndef HEAPWARDEN_HOOKS_SUBSCRIPTS_H
#define HEAPWARDEN_HOOKS_SUBSCRIPTS_H

#include "attributes.h"

#include <heapwarden/access_abi.h>

/* For a pointer, whose limit is its block. */
HEAPWARDEN_CONSTANT_FUNCTION long __heapwarden_in_block(long __index, const volatile void *__base,
                                                        unsigned long __size,
                                                        int __use) HEAPWARDEN_NOEXCEPT {
  return HEAPWARDEN_IS_CONSTANT || __builtin_expect(__index * __size < __heapwarden_room(__base), 1)
             ? __index
             : __heapwarden_subscript(__index, __base, __size, HEAPWARDEN_UNCOUNTED, __use);
}

/* For an array whose elements take up `__bytes`. */
HEAPWARDEN_CONSTANT_FUNCTION long __heapwarden_in_array(long __index, const volatile void *__base,
                                                        unsigned long __size, unsigned long __bytes,
                                                        int __use) HEAPWARDEN_NOEXCEPT {
  return HEAPWARDEN_IS_CONSTANT || __builtin_expect(__index * __size < __bytes || !__size, 1)
             ? __index
             : __heapwarden_subscript(__index, __base, __size, __bytes / __size, __use);
}

#ifdef __cplusplus
/* A container is measured here, after the index has been computed, which may have made it grow.
 * The last argument is 0, and prefers the overloads that take an int. */
template <class Container>
HEAPWARDEN_CONSTANT_FUNCTION
#ifdef HEAPWARDEN_CXX11
    decltype((void)*static_cast<const Container *>(nullptr)->data(), 0ul)
#else
    unsigned long
#endif
    __heapwarden_in_container(unsigned long __index, const Container &__c, int __use, int) {
  return HEAPWARDEN_IS_CONSTANT || __builtin_expect(__index < __c.size(), 1)
             ? __index
             : ::__heapwarden_subscript(__index, __c.data(), sizeof *__c.data(), __c.size(), __use);
}
#endif

#ifdef HEAPWARDEN_CXX11
/* std::vector<bool> has no data(). */
template <class Container>
HEAPWARDEN_CONSTANT_FUNCTION unsigned long __heapwarden_in_container(unsigned long __index,
                                                                     const Container &, int, long) {
  return __index;
}

/* In a template, a base of unknown type is checked if it turns out to be a pointer or a vector.
 * For anything else the index is passed on as it came. */
template <class Index, class Base>
HEAPWARDEN_CONSTANT_FUNCTION Index &&__heapwarden_in_unknown(Index &&__index, const Base &, int,
                                                             long) noexcept {
  return static_cast<Index &&>(__index);
}

template <class Index, class Type>
HEAPWARDEN_CONSTANT_FUNCTION long __heapwarden_in_unknown(Index &&__index, Type *const &__base,
                                                          int __use, int) noexcept {
  return ::__heapwarden_in_block(__index, __base, sizeof(Type), __use);
}

/* std::vector is not declared yet. But a class is a member of itself, under its own name. */
template <
    class Index, class Base, class = typename Base::allocator_type,
    class = decltype(*static_cast<Base **>(nullptr) = static_cast<struct Base::vector *>(nullptr))>
HEAPWARDEN_CONSTANT_FUNCTION unsigned long
__heapwarden_in_unknown(Index &&__index, const Base &__base, int __use, int) {
  return ::__heapwarden_in_container(__index, __base, __use, 0);
}
#endif

#endif
