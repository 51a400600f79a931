// The global operators new. The runtime refers to the C++ library only weakly, and only
// when an allocation fails, so one runtime serves C programs too.
//
// Once a program replaces any operator, or malloc, the others behave as the standard describes:
// they forward to the plainer forms, and the plainest are malloc and free.
#include "runtime/entry/operators.h"

#include "runtime/check/allocate.h"
#include "runtime/check/release/expressions.h"
#include "runtime/platform/glibc/linkage.h"
#include "runtime/platform/text.h"

#include <cstdlib>
#include <new>

// libstdc++ and libc++ give these the same names.
[[gnu::weak, gnu::visibility("default")]] std::new_handler
linkedGetNewHandler() asm("_ZSt15get_new_handlerv");
[[gnu::weak, gnu::visibility("default")]] void
linkedThrowBadAlloc() asm("_ZSt17__throw_bad_allocv");
asm(".weak __gxx_personality_v0, __cxa_begin_catch, __cxa_end_catch, _Unwind_Resume");

using namespace heapwarden;

namespace {

constexpr Form newForm = __heapwarden_form_new;
constexpr Form newArrayForm = __heapwarden_form_new_array;

/// A C program may have loaded the C++ library after the runtime's references were bound.
template <class Function> Function *cxxFunction(Function *linked, const char *name) {
  return linked ? linked : reinterpret_cast<Function *>(cxxLibrarySymbol(name));
}

[[noreturn]] void throwBadAlloc() {
  if (auto *thrower = cxxFunction(linkedThrowBadAlloc, "_ZSt17__throw_bad_allocv"))
    thrower();
  warn("operator new is out of memory, and finds no C++ library to throw bad_alloc");
  abort();
}

/// Set where the program has a malloc or a free of its own in front of the runtime's.
constinit bool mallocIsWrapped = false;

/// As the C++ library does it.
void *allocateThroughMalloc(size_t size, size_t alignment) {
  size = std::max<size_t>(size, 1);
  if (!alignment)
    return malloc(size);
  alignment = std::max(alignment, sizeof(void *));
  return size + alignment < size ? nullptr : aligned_alloc(alignment, roundUp(size, alignment));
}

/// Returns null once there is no handler left to try.
template <class Allocate> void *retryWithHandler(Allocate allocate) {
  for (;;) {
    if (void *block = allocate())
      return block;
    auto *getHandler = cxxFunction(linkedGetNewHandler, "_ZSt15get_new_handlerv");
    const std::new_handler handler = getHandler ? getHandler() : nullptr;
    if (!handler)
      return nullptr;
    handler();
  }
}

[[gnu::noinline]] void *allocateWithHandler(size_t size, size_t alignment, Form form,
                                            Caller caller) {
  return retryWithHandler([=] {
    return mallocIsWrapped
               ? allocateThroughMalloc(size, alignment)
               : allocateInGeneral(size, alignment,
                                   operatorsAreOurs ? form : __heapwarden_form_malloc, caller);
  });
}

void *orThrow(void *block) {
  if (!block)
    throwBadAlloc();
  return block;
}

[[gnu::noinline]] void *newSlowly(size_t size, Event &origin) {
  return orThrow(retryWithHandler([&] { return allocateSlowly(size, origin); }));
}

[[gnu::noinline]] void *allocateOrThrow(size_t size, size_t alignment, Form form, Caller caller) {
  return orThrow(allocateWithHandler(size, alignment, form, caller));
}

/// No event of such a form is made unless the operators are the runtime's.
template <Form Called> using New = Allocation<Called, allocateOrThrow, newSlowly>;

void *newAligned(size_t size, std::align_val_t alignment, Form form, Caller caller) {
  if (!std::has_single_bit(static_cast<size_t>(alignment)))
    throwBadAlloc();
  return allocateOrThrow(size, static_cast<size_t>(alignment), form, caller);
}

template <class Throwing>
void *newOrNull(size_t size, std::align_val_t alignment, Form form, Caller caller,
                Throwing throwing) {
  try {
    return operatorsAreOurs
               ? allocateWithHandler(size, static_cast<size_t>(alignment), form, caller)
               : throwing();
  } catch (...) {
    return nullptr;
  }
}

} // namespace

HEAPWARDEN_OPERATOR void *operator new(size_t size) { return New<newForm>::start(size); }

HEAPWARDEN_OPERATOR void *operator new[](size_t size) {
  if (!operatorsAreOurs) [[unlikely]]
    return operator new(size);
  return New<newArrayForm>::start(size);
}

HEAPWARDEN_OPERATOR void *operator new(size_t size, std::align_val_t alignment) {
  return newAligned(size, alignment, newForm, thisCaller());
}

HEAPWARDEN_OPERATOR void *operator new[](size_t size, std::align_val_t alignment) {
  return operatorsAreOurs ? newAligned(size, alignment, newArrayForm, thisCaller())
                          : operator new(size, alignment);
}

HEAPWARDEN_OPERATOR void *operator new(size_t size, const std::nothrow_t &) noexcept {
  return newOrNull(size, {}, newForm, thisCaller(), [=] { return operator new(size); });
}

HEAPWARDEN_OPERATOR void *operator new[](size_t size, const std::nothrow_t &) noexcept {
  return newOrNull(size, {}, newArrayForm, thisCaller(), [=] { return operator new[](size); });
}

HEAPWARDEN_OPERATOR void *operator new(size_t size, std::align_val_t alignment,
                                       const std::nothrow_t &) noexcept {
  return newOrNull(size, alignment, newForm, thisCaller(),
                   [=] { return operator new(size, alignment); });
}

HEAPWARDEN_OPERATOR void *operator new[](size_t size, std::align_val_t alignment,
                                         const std::nothrow_t &) noexcept {
  return newOrNull(size, alignment, newArrayForm, thisCaller(),
                   [=] { return operator new[](size, alignment); });
}

namespace heapwarden {

[[gnu::visibility("hidden")]] extern const char firstOperator[] asm("__start_heapwarden_operators");
[[gnu::visibility("hidden")]] extern const char endOfOperators[] asm("__stop_heapwarden_operators");

namespace {

template <class... Parameter> bool newIsOurs() {
  using Function = void *(size_t, Parameter...);
  const Range ours{addressOf(firstOperator), addressOf(endOfOperators)};
  return ours.contains(reinterpret_cast<Address>(static_cast<Function *>(operator new))) &&
         ours.contains(reinterpret_cast<Address>(static_cast<Function *>(operator new[])));
}

template <class... Parameter> bool deleteIsOurs() {
  using Function = void(void *, Parameter...);
  const Range ours{addressOf(firstOperator), addressOf(endOfOperators)};
  return ours.contains(reinterpret_cast<Address>(static_cast<Function *>(operator delete))) &&
         ours.contains(reinterpret_cast<Address>(static_cast<Function *>(operator delete[])));
}

template <class... Parameter> bool formsAreOurs() {
  using Nothrow = const std::nothrow_t &;
  return newIsOurs<Parameter...>() && newIsOurs<Parameter..., Nothrow>() &&
         deleteIsOurs<Parameter...>() && deleteIsOurs<Parameter..., Nothrow>() &&
         deleteIsOurs<size_t, Parameter...>();
}

} // namespace

bool noOperatorIsReplaced() {
  // The compiler takes two names for two functions.
  const auto differs = [](auto *named, auto *own) {
    auto *volatile seen = named;
    return seen != own && !isLinkerStub(reinterpret_cast<void *>(seen));
  };
  mallocIsWrapped = differs(&malloc, &ownMalloc) || differs(&free, &ownFree);
  return !mallocIsWrapped && formsAreOurs<>() && formsAreOurs<std::align_val_t>();
}

} // namespace heapwarden
