// The C library's own functions, for the wrappers that have taken their names.
#pragma once

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <pthread.h>
#include <sched.h>
#include <spawn.h>
#include <threads.h>
#include <unistd.h>

namespace heapwarden::next {

#define HEAPWARDEN_NEXT(name, alias) decltype(&::name) name##Address();
#include "runtime/platform/glibc/next_functions.def"

#define HEAPWARDEN_NEXT(name, alias)                                                               \
  template <class... Argument> auto name(Argument... arguments) {                                  \
    return name##Address()(arguments...);                                                          \
  }
#include "runtime/platform/glibc/next_functions.def"

/// glibc exports this second name.
[[gnu::visibility("default")]] int sigaction(int, const struct sigaction *,
                                             struct sigaction *) asm("__sigaction");

/// Looks them all up now: dlsym takes a lock, which a signal handler or a child of vfork must not.
void findAll();

} // namespace heapwarden::next
