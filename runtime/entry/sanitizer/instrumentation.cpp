// What code compiled with -fsanitize=address calls: version 8 of AddressSanitizer's ABI, as GCC's
// gcc/sanitizer.def and LLVM's AddressSanitizer.cpp have it.
#include "runtime/check/checked_copy.h"
#include "runtime/check/variables/global_variables.h"
#include "runtime/check/variables/left_frames.h"
#include "runtime/check/variables/stack_variables.h"
#include "runtime/entry/export.h"
#include "runtime/entry/stack_room.h"
#include "runtime/heap/sampling.h"

#include <utility>

using namespace heapwarden;

HEAPWARDEN_EXPORT void __asan_init() {
  if (std::exchange(sampling::hasInstrumentedCode, true))
    return;
  startAccessChecks();
  widenMainStack();
}

/// The wrapper has Clang leave this call out.
HEAPWARDEN_EXPORT void __asan_version_mismatch_check_v8() { mayHaveGccFrames = true; }

// Code that was compiled to stop at its first fault does not expect these to return.
#define HEAPWARDEN_REPORT(name, parameters, size, access)                                          \
  HEAPWARDEN_EXPORT void __asan_report_##name##_noabort parameters {                               \
    judgeHit({start, start + (size)}, access, thisCaller());                                       \
  }                                                                                                \
  HEAPWARDEN_EXPORT void __asan_report_##name parameters {                                         \
    judgeHit({start, start + (size)}, access, thisCaller());                                       \
    __builtin_trap();                                                                              \
  }

// In very large functions, compilers call these in place of an inline test.
#define HEAPWARDEN_TEST(name, parameters, size, access)                                            \
  HEAPWARDEN_EXPORT void __asan_##name parameters {                                                \
    if (!isUnpoisoned(start, size)) [[unlikely]]                                                   \
      judgeHit({start, start + (size)}, access, thisCaller());                                     \
  }                                                                                                \
  HEAPWARDEN_EXPORT [[gnu::alias("__asan_" #name)]] void __asan_##name##_noabort parameters;

#define HEAPWARDEN_ACCESS_OF_SIZE(size)                                                            \
  HEAPWARDEN_REPORT(load##size, (Address start), size, Access::Read)                               \
  HEAPWARDEN_REPORT(store##size, (Address start), size, Access::Write)                             \
  HEAPWARDEN_TEST(load##size, (Address start), size, Access::Read)                                 \
  HEAPWARDEN_TEST(store##size, (Address start), size, Access::Write)

HEAPWARDEN_ACCESS_OF_SIZE(1)
HEAPWARDEN_ACCESS_OF_SIZE(2)
HEAPWARDEN_ACCESS_OF_SIZE(4)
HEAPWARDEN_ACCESS_OF_SIZE(8)
HEAPWARDEN_ACCESS_OF_SIZE(16)
HEAPWARDEN_REPORT(load_n, (Address start, size_t size), size, Access::Read)
HEAPWARDEN_REPORT(store_n, (Address start, size_t size), size, Access::Write)
HEAPWARDEN_TEST(loadN, (Address start, size_t size), size, Access::Read)
HEAPWARDEN_TEST(storeN, (Address start, size_t size), size, Access::Write)

HEAPWARDEN_EXPORT void *__asan_memcpy(void *to, const void *from, size_t size) {
  return checkedCopy(to, from, size, "memcpy", thisCaller());
}

HEAPWARDEN_EXPORT void *__asan_memmove(void *to, const void *from, size_t size) {
  return checkedMove(to, from, size, "memmove", thisCaller());
}

HEAPWARDEN_EXPORT void *__asan_memset(void *to, int byte, size_t size) {
  return checkedFill(to, byte, size, "memset", thisCaller());
}

// Globals

HEAPWARDEN_EXPORT void __asan_register_globals(const GlobalVariable *globals, size_t count) {
  __asan_init();
  registerGlobals({globals, count});
}

HEAPWARDEN_EXPORT void __asan_unregister_globals(const GlobalVariable *globals, size_t count) {
  unregisterGlobals({globals, count});
}

/// Each of a module's files calls this with the same section, and the same flag.
HEAPWARDEN_EXPORT void __asan_register_elf_globals(Address *isRegistered,
                                                   const GlobalVariable *start,
                                                   const GlobalVariable *stop) {
  if (start && !std::exchange(*isRegistered, 1))
    registerGlobals({start, stop});
}

HEAPWARDEN_EXPORT void __asan_unregister_elf_globals(Address *isRegistered,
                                                     const GlobalVariable *start,
                                                     const GlobalVariable *stop) {
  if (start && std::exchange(*isRegistered, 0))
    unregisterGlobals({start, stop});
}

/// The order of dynamic initialisation is not checked, as it is not by default under ASan.
HEAPWARDEN_EXPORT void __asan_before_dynamic_init(const char *) {}
HEAPWARDEN_EXPORT void __asan_after_dynamic_init() {}

// Locals

HEAPWARDEN_EXPORT void __asan_handle_no_return() { clearStackPoison(thisCaller().sp); }

HEAPWARDEN_EXPORT void __asan_alloca_poison(Address start, size_t size) {
  poisonAroundAlloca(start, size, thisCaller().frame().pc);
}

HEAPWARDEN_EXPORT void __asan_allocas_unpoison(Address top, Address bottom) {
  if (top && top < bottom)
    poison({top, roundDown(bottom, granuleBytes)}, Poison::None);
}

HEAPWARDEN_EXPORT void __asan_poison_stack_memory(Address start, size_t size) {
  poison({start, start + size}, Poison::OutOfScope);
}

HEAPWARDEN_EXPORT void __asan_unpoison_stack_memory(Address start, size_t size) {
  unpoison({start, start + size});
}

#define HEAPWARDEN_SET_SHADOW(digits)                                                              \
  HEAPWARDEN_EXPORT void __asan_set_shadow_##digits(void *shadow, size_t count) {                  \
    memset(shadow, 0x##digits, count);                                                             \
  }
HEAPWARDEN_SET_SHADOW(00)
HEAPWARDEN_SET_SHADOW(01)
HEAPWARDEN_SET_SHADOW(02)
HEAPWARDEN_SET_SHADOW(03)
HEAPWARDEN_SET_SHADOW(04)
HEAPWARDEN_SET_SHADOW(05)
HEAPWARDEN_SET_SHADOW(06)
HEAPWARDEN_SET_SHADOW(07)
HEAPWARDEN_SET_SHADOW(f1)
HEAPWARDEN_SET_SHADOW(f2)
HEAPWARDEN_SET_SHADOW(f3)
HEAPWARDEN_SET_SHADOW(f5)
HEAPWARDEN_SET_SHADOW(f8)

// Arrays

HEAPWARDEN_EXPORT void __asan_poison_cxx_array_cookie(Address count) {
  // A replaced operator may use the memory again without the runtime's knowing.
  if (const Block block = blockAt(count);
      block.record.inUse() && eventWithId(block.record[Record::origin]).served == Family::NewArray)
    poison({count, count + sizeof(size_t)}, Poison::ArrayCount);
}

HEAPWARDEN_EXPORT size_t __asan_load_cxx_array_cookie(const size_t *count) {
  // A released array has no elements left to destroy.
  return blockAt(addressOf(count)).state() == State::Released ? 0 : *count;
}

// The options -fsanitize=pointer-compare and pointer-subtract are inert by default under ASan too.
HEAPWARDEN_EXPORT void __sanitizer_ptr_cmp(const void *, const void *) {}
HEAPWARDEN_EXPORT void __sanitizer_ptr_sub(const void *, const void *) {}
