// A fault for each way in which the table describes an argument.
// A guard page may see a fault first, and does not know the function.
// DEFINE: %{exactly} = env HEAPWARDEN_OPTIONS=guard_pages=0
// DEFINE: %{check} = %{exactly} %status 23 heapwarden run -- %t 2>&1 | FileCheck %s
// RUN: heapwarden --strict gcc -w %s -o %t && %{check}
// RUN: heapwarden --strict clang -w -O2 -fno-builtin %s -o %t && %{check}
// RUN: heapwarden --strict gcc -w -O2 -fno-builtin -static-pie %s -o %t && %{check}
// RUN: heapwarden clang -w -O2 -fno-builtin -static -flto -fuse-ld=lld %s -o %t && %{check}
// RUN: gcc -w -g -fno-builtin %s -o %t && %{exactly} %status 23 heapwarden run --preload -- %t 2>&1 | FileCheck %s
#define _GNU_SOURCE
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>
#include <wchar.h>

void *volatile kept[64];
int keptCount;
volatile long sink;
volatile size_t four = 4;

// A block that holds these bytes and no more.
#define BLOCK(text)                                                                                \
  (kept[keptCount] = memcpy(malloc(sizeof text - 1), text, sizeof text - 1),                       \
   (void *)kept[keptCount++])
#define RELEASED()                                                                                 \
  (kept[keptCount] = calloc(64, 1), free(kept[keptCount]), (void *)kept[keptCount++])

static void logged(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vfprintf(stdout, format, arguments);
  // CHECK-DAG: :[[@LINE-1]]: error: read {{.*}}'vfprintf'{{.*}}[use-after-free]
  va_end(arguments);
}

static void formats(void) {
  logged("%d %f %Lf %d %d %d %d %s\n", 1, 2., 3.L, 4, 5, 6, 7, RELEASED());
  printf("%3$.*2$s %1$f\n", 1., 5, BLOCK("abcd"));
  // CHECK-DAG: :[[@LINE-1]]: error: read of 5 bytes by 'printf'{{.*}}[overrun]
  printf("%ln\n", BLOCK("abcd"));
  // CHECK-DAG: :[[@LINE-1]]: error: write of 8 bytes by 'printf'{{.*}}[overrun]
  wchar_t wide[8];
  swprintf(wide, 8, L"%ls", BLOCK("w\0\0\0"));
  // CHECK-DAG: :[[@LINE-1]]: error: read of 8 bytes by 'swprintf'{{.*}}[overrun]
  warnx("%s", RELEASED());
  // CHECK-DAG: :[[@LINE-1]]: error: read {{.*}}'warnx'{{.*}}[use-after-free]
  sscanf("1 abcd", "%*d %s", BLOCK("...."));
  // CHECK-DAG: :[[@LINE-1]]: error: write of 5 bytes by 'sscanf'{{.*}}[overrun]
  sscanf("1.5", "%lf", BLOCK("...."));
  // CHECK-DAG: :[[@LINE-1]]: error: write of 8 bytes by 'sscanf'{{.*}}[overrun]
  sink = strtol(BLOCK("1234"), NULL, 10);
  // CHECK-DAG: :[[@LINE-1]]: error: read of 5 bytes by 'strtol'{{.*}}[overrun]
}

static void strings(void) {
  size_t (*volatile length)(const char *) = strlen;
  sink = length(BLOCK("a string that is longer than a glance can take"));
  // CHECK-DAG: :[[@LINE-1]]: error: read of 47 bytes by 'strlen'{{.*}}[overrun]
  sink = strcasecmp(BLOCK("ABCD"), "abcde");
  // CHECK-DAG: :[[@LINE-1]]: error: read of 5 bytes by 'strcasecmp'{{.*}}[overrun]
  sink = (long)strstr(BLOCK("abcd"), "not there");
  // CHECK-DAG: :[[@LINE-1]]: error: read of 5 bytes by 'strstr'{{.*}}[overrun]
  sink = strspn(BLOCK("abab"), "ab");
  // CHECK-DAG: :[[@LINE-1]]: error: read of 5 bytes by 'strspn'{{.*}}[overrun]
  char *rest;
  strtok_r(BLOCK("a,bcd"), ",", &rest);
  strtok_r(NULL, ",", &rest);
  // CHECK-DAG: :[[@LINE-1]]: error: read of 4 bytes by 'strtok_r'{{.*}}[overrun]
  char *text = BLOCK("abcdefg\0");
  strcpy(text, text + 1);
  // CHECK-DAG: :[[@LINE-1]]: error: {{.*}}strcpy{{.*}}[overlap]
  text = BLOCK("abcdefg\0");
  memcpy(text + 3, text, four);
  // CHECK-DAG: :[[@LINE-1]]: error: {{.*}}memcpy{{.*}}[overlap]
  qsort(RELEASED(), 1, 4, NULL);
  // CHECK-DAG: :[[@LINE-1]]: error: write of 4 bytes by 'qsort'{{.*}}[use-after-free]
}

static void kernel(void) {
  int ends[2];
  socketpair(AF_UNIX, SOCK_DGRAM, 0, ends);
  open(RELEASED(), O_RDONLY);
  // CHECK-DAG: :[[@LINE-1]]: error: read {{.*}}'open'{{.*}}[use-after-free]
  fopen(BLOCK("/no/such"), "r");
  // CHECK-DAG: :[[@LINE-1]]: error: read {{.*}}'fopen'{{.*}}[overrun]
  struct iovec out[] = {{"abcd", 4}, {BLOCK("efgh"), 5}},
               in[] = {{BLOCK("...."), 4}, {BLOCK("..."), 100}};
  writev(ends[0], out, 2);
  // CHECK-DAG: :[[@LINE-1]]: error: read of 5 bytes by 'writev'{{.*}}[overrun]
  readv(ends[1], in, 2);
  // CHECK-DAG: :[[@LINE-1]]: error: write of 5 bytes by 'readv'{{.*}}[overrun]
  struct msghdr message = {.msg_iov = out + 1, .msg_iovlen = 1};
  out[1].iov_base = RELEASED();
  sendmsg(ends[0], &message, 0);
  // CHECK-DAG: :[[@LINE-1]]: error: read of 5 bytes by 'sendmsg'{{.*}}[use-after-free]
  send(ends[0], "abcde", 5, 0);
  out[1].iov_base = BLOCK("....");
  recvmsg(ends[1], &message, 0);
  // CHECK-DAG: :[[@LINE-1]]: error: write of 5 bytes by 'recvmsg'{{.*}}[overrun]
  poll(BLOCK("\xff\xff\xff\xff...."), 2, 0);
  // CHECK-DAG: :[[@LINE-1]]: error: write of 16 bytes by 'poll'{{.*}}[overrun]
  pipe(BLOCK("...."));
  // CHECK-DAG: :[[@LINE-1]]: error: write of 8 bytes by 'pipe'{{.*}}[overrun]
  stat("/", kept[keptCount++] = malloc(sizeof(struct stat) - 1));
  // CHECK-DAG: :[[@LINE-1]]: error: write of 144 bytes by 'stat'{{.*}}[overrun]
  chdir("/usr");
  getcwd(BLOCK("...."), 100);
  // CHECK-DAG: :[[@LINE-1]]: error: write of 5 bytes by 'getcwd'{{.*}}[overrun]
}

static void others(void) {
  errno = EDOM;
  pthread_mutex_lock(RELEASED());
  // CHECK-DAG: :[[@LINE-1]]: error: write of 40 bytes by 'pthread_mutex_lock'{{.*}}[use-after-free]
  printf("errno is %s\n", errno == EDOM ? "kept" : "lost");
  // CHECK-DAG: errno is kept
  pthread_cond_signal(RELEASED());
  // CHECK-DAG: :[[@LINE-1]]: error: write {{.*}}'pthread_cond_signal'{{.*}}[use-after-free]
  const time_t start = 0;
  strftime(BLOCK("...."), 100, "%Y", gmtime(&start));
  // CHECK-DAG: :[[@LINE-1]]: error: write of 5 bytes by 'strftime'{{.*}}[overrun]
  char *line = BLOCK("....");
  size_t size = 100;
  FILE *file = fmemopen("abcd\n", 5, "r");
  getline(&line, &size, file);
  // CHECK-DAG: :[[@LINE-1]]: error: write of 6 bytes by 'get{{line|delim}}'{{.*}}[overrun]
  fclose(file);
}

int main(void) {
  formats();
  strings();
  kernel();
  others();
  // CHECK: 30 findings
}
