/* The functions by which a program gives the sanitizers its wishes. It may define any of them. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

__attribute__((weak, visibility("default"))) const char *__asan_default_options(void);
__attribute__((weak, visibility("default"))) const char *__lsan_default_options(void);
__attribute__((weak, visibility("default"))) const char *__lsan_default_suppressions(void);
__attribute__((weak, visibility("default"))) int __lsan_is_turned_off(void);
__attribute__((weak, visibility("default"))) void __sanitizer_malloc_hook(const volatile void *,
                                                                          __SIZE_TYPE__);
__attribute__((weak, visibility("default"))) void __sanitizer_free_hook(const volatile void *);

/* Executables that are already linked hold these structures, so neither may ever grow. */
struct __heapwarden_program_functions {
  const char *(*asanOptions)(void);
  const char *(*lsanOptions)(void);
  const char *(*suppressions)(void);
  int (*isTurnedOff)(void);
};

struct __heapwarden_program_hooks {
  void (*mallocHook)(const volatile void *, __SIZE_TYPE__);
  void (*freeHook)(const volatile void *);
};

#define HEAPWARDEN_PROGRAM_FUNCTIONS                                                               \
  {__asan_default_options, __lsan_default_options, __lsan_default_suppressions,                    \
   __lsan_is_turned_off}
#define HEAPWARDEN_PROGRAM_HOOKS {__sanitizer_malloc_hook, __sanitizer_free_hook}

/* The shared runtime cannot see a function that was compiled with hidden visibility. So the wrapper
 * links each executable with a small object that defines these. */
__attribute__((weak, visibility("default"))) extern const struct __heapwarden_program_functions
    __heapwarden_functions_of_executable;
__attribute__((weak, visibility("default"))) extern const struct __heapwarden_program_hooks
    __heapwarden_hooks_of_executable;

#ifdef __cplusplus
}
#endif
