/* How the hooks are declared.
 *
 * The headers of this folder go into users' code: the rewriter expands the ones that a text needs,
 * and puts the result in front of it. They are valid from C89 and C++98 on. Of the compiler's
 * macros they may test only __cplusplus, __clang__ and __OPTIMIZE__.
 *
 * A hook's name starts with __heapwarden, by which reports drop its frame. It takes the address of
 * no variable, so the compiler's access checks find nothing to guard in it. */
#ifndef HEAPWARDEN_HOOKS_ATTRIBUTES_H
#define HEAPWARDEN_HOOKS_ATTRIBUTES_H

#ifdef __clang__
#define HEAPWARDEN_UNSEEN                                                                          \
  __no_instrument_function__, __no_profile_instrument_function__, __nodebug__
#else
#define HEAPWARDEN_UNSEEN __no_instrument_function__, __artificial__
#endif

/* GCC refuses to inline into a function that is compiled for another processor or with fewer
 * features, and that is an error for an always-inline function. */
#ifdef HEAPWARDEN_NARROWS_TARGET
#define HEAPWARDEN_INLINED __attribute__((HEAPWARDEN_UNSEEN))
#else
#define HEAPWARDEN_INLINED __attribute__((__always_inline__, HEAPWARDEN_UNSEEN))
#endif

/* No hook has a symbol that other files see. Its body depends on the options and on what this file
 * knows of a type, so the linker must not put another file's in its place.
 *
 * Without optimisation, an inlined hook would leave copies of its pointers in the user's frame,
 * where they hide leaks and use up the stack. It is also slower to compile. */
#if !defined __OPTIMIZE__ || defined HEAPWARDEN_NARROWS_TARGET
#define HEAPWARDEN_FUNCTION static __inline__ __attribute__((HEAPWARDEN_UNSEEN))
#elif defined __cplusplus
#define HEAPWARDEN_FUNCTION static inline HEAPWARDEN_INLINED
#else
/* In C, an inline function with external linkage should not call a static one. */
#define HEAPWARDEN_FUNCTION extern __inline__ __attribute__((__gnu_inline__)) HEAPWARDEN_INLINED
#endif

#if defined __cplusplus && __cplusplus >= 201103L
#define HEAPWARDEN_CXX11
#define HEAPWARDEN_CONSTEXPR constexpr
#define HEAPWARDEN_NOEXCEPT noexcept
#define HEAPWARDEN_IS_CONSTANT __builtin_is_constant_evaluated()
#else
#define HEAPWARDEN_CONSTEXPR
#define HEAPWARDEN_IS_CONSTANT 0
#ifdef __cplusplus
#define HEAPWARDEN_NOEXCEPT throw()
#else
#define HEAPWARDEN_NOEXCEPT
#endif
#endif

/* A hook that may stand in a constant expression, where it does nothing. */
#define HEAPWARDEN_CONSTANT_FUNCTION HEAPWARDEN_CONSTEXPR HEAPWARDEN_FUNCTION

#endif
