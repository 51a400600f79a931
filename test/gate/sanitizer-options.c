// The sanitizers' options, from their variables and from the program's own functions.
// RUN: %fresh && heapwarden gcc -w -g %s -o plain
// RUN: %status 23 ./plain
// RUN: %status 9 env ASAN_OPTIONS='symbolize=1, exitcode=9' ./plain
// RUN: %status 7 env ASAN_OPTIONS=exitcode=9 LSAN_OPTIONS='exitcode="7"' ./plain
// RUN: %status 5 env LSAN_OPTIONS=exitcode=7 HEAPWARDEN_OPTIONS=exitcode=5 ./plain
// RUN: %status 134 env ASAN_OPTIONS=halt_on_error=1 ./plain twice
// RUN: %status 134 env ASAN_OPTIONS=abort_on_error=true ./plain twice
// RUN: %status 23 env ASAN_OPTIONS=abort_on_error=1:halt_on_error=0 ./plain twice
// RUN: %status 125 env ASAN_OPTIONS=detect_leaks=maybe ./plain 2>&1 | FileCheck %s --check-prefix=BAD
// BAD: ASAN_OPTIONS: 'detect_leaks=maybe': the value is none of

// RUN: env ASAN_OPTIONS=detect_leaks=0 ./plain 2>&1 | FileCheck %s --check-prefix=OFF
// OFF: note: ASAN_OPTIONS or LSAN_OPTIONS has turned the leak scan off

// RUN: echo 'int main() { __builtin_free(new int); }' | heapwarden g++ -w -xc++ - -o mismatch
// RUN: %status 23 heapwarden run -- ./mismatch
// RUN: env ASAN_OPTIONS=alloc_dealloc_mismatch=0 heapwarden run -- ./mismatch 2>&1 | grep '1 suppressed'

// Those without a meaning are named once.
// RUN: export ASAN_OPTIONS=redzone=64:symbolize=1:log_path='"a b"' LSAN_OPTIONS=max_leaks=3
// RUN: %status 23 heapwarden run -- sh -c './plain; ./plain' 2>&1 | FileCheck %s --check-prefix=GATE --implicit-check-not=redzone
// GATE: note: these sanitizer options have no meaning here: log_path max_leaks redzone{{$}}
// RUN: %status 23 ./plain 2>&1 | FileCheck %s --check-prefix=DIRECT --implicit-check-not=redzone
// DIRECT: note: these sanitizer options have no meaning here: redzone log_path max_leaks{{$}}
// RUN: unset ASAN_OPTIONS LSAN_OPTIONS

// A test's own environment may name suppressions.
// RUN: echo leak:lose > 'my list'
// RUN: heapwarden run -- env LSAN_OPTIONS='suppressions="my list"' ./plain

// The program's functions are found even where they are hidden, and the environment overrides them.
// RUN: heapwarden gcc -w -fvisibility=hidden -DNAME=__asan_default_options -DTEXT='"detect_leaks=0"' %s -o refuses
// RUN: heapwarden run -- ./refuses 2>&1 | grep '1 process checked (1 turned the leak scan off)'
// RUN: %status 23 env ASAN_OPTIONS=detect_leaks=1 ./refuses
// RUN: heapwarden gcc -w -static -DNAME=__lsan_default_options -DTEXT='"exitcode=4"' %s -o status
// RUN: %status 4 ./status
// RUN: heapwarden gcc -w -fvisibility=hidden -DNAME=__lsan_default_suppressions -DTEXT='"leak:lose"' %s -o suppresses
// RUN: heapwarden run -- ./suppresses
#include <stdlib.h>

#ifdef NAME
const char *NAME(void) { return TEXT; }
#endif

static void *volatile block;

static void lose(void) {
  block = malloc(10);
  block = NULL;
}

int main(int count, char **arguments) {
  lose();
  if (count > 1) {
    free(block = malloc(1));
    free(block);
  }
}
