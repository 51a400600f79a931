// Calls that reach a block's last byte, or have a generous bound, are no findings, and give the
// same results as without the checks.
// RUN: gcc -w %s -o %t.plain && %t.plain > %t.expected
// RUN: heapwarden --strict gcc -w %s -o %t && heapwarden run -- %t | diff %t.expected -
// RUN: heapwarden --strict clang -w -O2 %s -o %t && heapwarden run -- %t | diff %t.expected -
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <wchar.h>

int main(void) {
  char *text = malloc(4), *bare = malloc(4), *large = malloc(601);
  memcpy(bare, "abcd", 4);
  memcpy(bare + 4, text, 0);
  printf("%.4s %.*s\n", bare, 4, bare);
  printf("%d %d\n", strncmp(bare, "abcd", 4), strcmp(bare, "abx") < 0);
  printf("%d %d\n", strcasecmp(bare, "AB") > 0, (int)strnlen(bare, 4));
  printf("%d\n", (int)((char *)memchr(bare, 'd', 100) - strchr(bare, 'b')));
  printf("%d %d\n", (int)strspn(bare, "abc"), (int)(strpbrk(bare, "d") - bare));
  free(strndup(bare, 4));
  puts(strncat(strcpy(text, "a"), bare, 2));
  printf("%.4s\n", strncpy(bare, "wxyz and more", 4));

  printf("%d ", snprintf(text, 100, "%d", 123));
  printf("%d ", snprintf(text, 4, "%d", 123456));
  printf("%d ", sprintf(large, "%600s", text));
  puts(large + 590);
  errno = ENOENT;
  sprintf(large, "%m");
  sprintf(large, "%s, appended", large);
  puts(large);
  const time_t start = 0;
  printf("%d ", (int)strftime(text, 100, "%b", gmtime(&start)));
  puts(text);

  wchar_t *wide = malloc(3 * sizeof *wide);
  printf("%d ", swprintf(wide, 100, L"%d", 42));
  printf("%ls %d\n", wide, (int)wcslen(wide));

  FILE *file = fmemopen("a\0\nbcd", 6, "r");
  printf("%d ", fgets(text, 100, file) == text && text[2] == '\n');
  printf("%d ", (int)fread(bare, 1, 100, file));
  printf("%.4s %d\n", bare, fgets(text, 100, file) == NULL);
  const long result = read(-1, text, 100);
  printf("%ld %d\n", result, errno == EBADF);
  fclose(file);
  free(text), free(bare), free(large), free(wide);
}
