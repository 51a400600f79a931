// A function that GCC splits in two is still one frame.
// RUN: heapwarden gcc -O2 -g %s -o %t && nm %t | grep 'repeat.part'
// RUN: %status 23 %t 2>&1 | FileCheck %s
#include <stdio.h>
#include <stdlib.h>

void *volatile sink;

char *repeat(int count) {
  if (__builtin_expect(count == 0, 1))
    return NULL;
  char *text = malloc(count);
  if (!text)
    abort();
  for (int at = 0; at < count; ++at)
    text[at] = (char)putchar('-');
  puts("one"), puts("two"), puts("three"), puts("four"), puts("five"), puts("six");
  return text;
}

// Nothing here calls this one, so its parts are joined again.
char *rejoined(int count) {
  if (__builtin_expect(count == 0, 1))
    return NULL;
  char *text = malloc(count);
  if (!text)
    abort();
  for (int at = 0; at < count; ++at)
    text[at] = (char)putchar('=');
  puts("one"), puts("two"), puts("three"), puts("four"), puts("five"), puts("six");
  return text;
}
char *(*volatile indirectly)(int) = rejoined;

int main(int argc, char **argv) {
  (void)argv;
  // CHECK: split-functions.c:[[@LINE+2]]: error: 20 bytes in 1 block made by 'repeat'
  // CHECK: in main, through repeat
  sink = repeat(20 * argc);
  sink = repeat(argc - 1);
  // CHECK: split-functions.c:[[@LINE+1]]: error: 10 bytes in 1 block made by 'rejoined'
  sink = indirectly(10 * argc);
  sink = NULL;
}
