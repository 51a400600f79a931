// The wrapper of dlopen, which only the shared runtime needs.
#include "runtime/check/release/private_operators.h"
#include "runtime/entry/process.h"
#include "runtime/platform/glibc/redirect.h"
#include "runtime/platform/processor.h"

#include <dlfcn.h>
#include <utility>

using namespace heapwarden;

namespace {

/// A library opened with RTLD_DEEPBIND finds glibc's malloc before the runtime's, and would mix the
/// two heaps.
constexpr const char *redirected[] = {"malloc",
                                      "free",
                                      "calloc",
                                      "realloc",
                                      "reallocarray",
                                      "memalign",
                                      "aligned_alloc",
                                      "posix_memalign",
                                      "valloc",
                                      "pvalloc",
                                      "malloc_usable_size",
                                      "sigaction",
                                      "signal",
                                      "_exit",
                                      "free_sized",
                                      "free_aligned_sized"};

} // namespace

/// Returns glibc's dlopen.
extern "C" [[gnu::used]] void *heapwardenBeforeDlopen(const SavedCall &call) {
  const int mode = static_cast<int>(call.words[1]);
  if (mode & RTLD_DEEPBIND && isCheckedProcess() && !std::exchange(hasDeepBoundLibrary, true))
    for (const char *name : redirected)
      redirectGlibcSymbol(name);
  constinit static void *next = nullptr;
  return next ? next : next = dlsym(RTLD_NEXT, "dlopen");
}

// dlopen searches the run path of whichever library it returns to, so this must end in a jump.
asm(HEAPWARDEN_DETOUR("heapwardenDlopen", "heapwardenBeforeDlopen"));
asm(".globl dlopen\n.set dlopen, heapwardenDlopen");
