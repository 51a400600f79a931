// The runtime calls none of the functions that a program replaces, even while it reports.
// RUN: heapwarden gcc -w -fno-builtin %s -o %t && %status 23 heapwarden run -- %t 2>&1 | FileCheck %s
// RUN: heapwarden gcc -w -fno-builtin -static %s -o %t && %status 23 heapwarden run -- %t 2>&1 | FileCheck %s
//
// All that it imports by name is reserved to the C library, or is meant to be replaced.
// RUN: readelf -rW %build/lib/libheapwarden.so %build/lib/heapwarden/light/libheapwarden.so \
// RUN:   | awk '/JUMP_SLO|GLOB_DAT|X86_64_64/ && $4 ~ /^0+$/ { sub(/@.*/, "", $5); print $5 }' > %t.imports
// RUN: grep -q __errno_location %t.imports
// RUN: not grep -vE '^(_.*|environ|stderr|gnu_get_libc_version|dlsym|LLVMFuzzerRunDriver)$' %t.imports
#include <stddef.h>

void *malloc(size_t);
void free(void *);
void _exit(int);

int snprintf(void) { _exit(1); }
int vsnprintf(void) { _exit(2); }
int access(void) { _exit(3); }
int getpid(void) { _exit(4); }
int pthread_setspecific(void) { _exit(5); }
long strtol(void) { _exit(6); }
char *strstr(void) { _exit(7); }

int main(void) {
  char *block = malloc(20);
  free(block);
  free(block);
  // CHECK: :[[@LINE-1]]: error: {{.*}}[double-free]
}
