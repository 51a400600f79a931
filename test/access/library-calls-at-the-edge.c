// Calls that reach a block's last byte, or have a generous bound, are no findings, and give the
// same results as without the checks.
// RUN: gcc -w %s -o %t.plain && %t.plain > %t.expected
// RUN: heapwarden --strict gcc -w %s -o %t && heapwarden run -- %t | diff %t.expected -
// RUN: heapwarden --strict clang -w -O2 %s -o %t && heapwarden run -- %t | diff %t.expected -
// RUN: heapwarden --strict gcc -w -O2 -static %s -o %t && heapwarden run -- %t | diff %t.expected -
// RUN: heapwarden run --preload -- %t.plain | diff %t.expected -
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <printf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>
#include <wchar.h>

// A block that holds these bytes and no more. They are all released at the end.
void *blocks[64];
int blockCount;
#define EXACTLY(text)                                                                              \
  (char *)(blocks[blockCount++] = memcpy(malloc(sizeof text - 1), text, sizeof text - 1))

static void formats(void) {
  char *bare = EXACTLY("abcd"), *count = EXACTLY("?");
  printf("%3$.*2$s %1$.1Lf %4$.1f%5$hhn %3$.4s\n", 1.5L, 3, bare, 2.5, count);
  printf("%d %d %d %d %d %d %.1Lf %*.*s%%s %s\n", *count, 2, 3, 4, 5, 6, 1.5L, 5, 4, bare,
         (char *)NULL);
  printf("%g %g %g %g %g %g %g %g %g %g %.4s\n", 1., 2., 3., 4., 5., 6., 7., 8., 9., 10., bare);
  printf("%.1ls\n", (wchar_t *)EXACTLY("w\0\0\0"));

  char *word = EXACTLY("..."), *set = EXACTLY("..."), *made, *unreached = bare + 4;
  short *number = (short *)EXACTLY("..");
  printf("%d ", sscanf("skip ab 7 ]%x wxyz more", "%*s %s %hd %[]%]x %4c %ms %d", word, number, set,
                       bare, &made, unreached));
  printf("%s %d %s %.4s %s\n", word, *number, set, bare, made);
  printf("%d\n", sscanf("8 cd", "%2$hd %1$s", word, number));
  free(made);
  char *end;
  printf("%ld %d ", strtol(EXACTLY(" 12,"), &end, 10), atoi(EXACTLY("-3x")));
  printf("%c %g %g %Lg\n", *end, strtod(EXACTLY("1.5;"), NULL), atof(EXACTLY("2.5;")),
         strtold("3.5", NULL));
}

static int printNothing(FILE *stream, const struct printf_info *info,
                        const void *const *arguments) {
  return 0;
}
static int takeOnePointer(const struct printf_info *info, size_t count, int *types, int *sizes) {
  *types = PA_POINTER;
  return 1;
}

static void ownConversion(void) {
  register_printf_specifier('Y', printNothing, takeOnePointer);
  printf("%Y%s\n", EXACTLY("abcd"), "own");
}

// Each length and each distance from a page that cannot be read.
static void everyLength(void) {
  char *edge =
      (char *)mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + 4096;
  mprotect(edge, 4096, PROT_NONE);
  unsigned long sum = 0;
  for (int length = 0; length < 200; length++) {
    char *left = memset(edge - length - 1, 'a', length), *right = malloc(length + 1);
    strcpy(right, left);
    for (int at = 0; at <= length; at++) {
      right[at] += at < length ? 200 : 0;
      sum = sum * 31 + strlen(right + at) + (strcmp(left, right) < 0) +
            2 * !strncmp(right, left, at) + 4 * !strncmp(right, left, at + 1) +
            8 * !strcasecmp(left, right) + 16 * !strchr(right + at, 'a');
      right[at] = left[at];
    }
    free(right);
  }
  printf("%lu\n", sum);
}

static void searches(void) {
  char *bare = EXACTLY("ab,cd"), *rest;
  printf("%d ", (int)((char *)memmem(bare, 5, "cd", 2) - bare));
  printf("%d ", (int)((char *)memrchr(bare, 'a', 5) - bare));
  printf("%d ", (int)((char *)memccpy(EXACTLY("..."), bare, ',', 100) != NULL));
  printf("%s\n", strtok_r(bare, ",", &rest));
  void *volatile same = bare;
  memcpy(bare, same, 5);
  memcpy(bare, same + 2, 2);
}

static void kernel(void) {
  int ends[2];
  socketpair(AF_UNIX, SOCK_DGRAM, 0, ends);
  struct iovec out[] = {{EXACTLY("ab"), 2}, {NULL, 0}, {EXACTLY("cde"), 3}};
  struct iovec in[] = {{EXACTLY(".."), 2}, {EXACTLY("..."), 100}, {NULL, 0}};
  out[1].iov_base = in[0].iov_base + 2;
  printf("%zd ", writev(ends[0], out, 3));
  printf("%zd %.3s ", readv(ends[1], in, 3), in[1].iov_base);
  struct msghdr sent = {.msg_iov = out, .msg_iovlen = 3},
                received = {
                    .msg_iov = in, .msg_iovlen = 1, .msg_name = EXACTLY(".."), .msg_namelen = 100};
  sendmsg(ends[0], &sent, 0);
  printf("%zd ", recvmsg(ends[1], &received, 0));
  printf("%d %d ", received.msg_flags == MSG_TRUNC, received.msg_namelen);
  socklen_t length = 100;
  getsockname(ends[0], (void *)EXACTLY(".."), &length);
  chdir("/");
  char *folder = EXACTLY("..");
  printf("%d %d %d\n", length, getcwd(folder, 100) == folder, realpath("/.", folder) == folder);

  // The kernel answers these with EFAULT.
  void *const wild[] = {(void *)8, (void *)-1, (void *)0x20000000000};
  for (int index = 0; index < 3; index++) {
    void *volatile pointer = wild[index];
    errno = 0;
    printf("%d %d %zd ", open(pointer, O_RDONLY), stat("/", pointer), write(ends[0], pointer, 1));
    printf("%zd %zd %zd ", writev(ends[0], pointer, 1), sendmsg(ends[0], pointer, 0),
           recvmsg(ends[1], pointer, MSG_DONTWAIT));
    printf("%d\n", errno == EFAULT);
  }
}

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

  formats();
  everyLength();
  searches();
  kernel();
  ownConversion();
  while (blockCount)
    free(blocks[--blockCount]);
}
