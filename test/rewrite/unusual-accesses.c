// Correct C that tries the hooks: packed and variable-length types, unions, jumps, odd bases.
// RUN: %behaves %t gcc -std=gnu11 -O2 -Wall -Wextra -Wcast-qual -Wshadow -D_FORTIFY_SOURCE=2 %s
// RUN: %behaves %t clang -std=gnu11 -Wall -Wextra -Wcast-qual %s
// clang-format off
#define _GNU_SOURCE
#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/queue.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>
#include <wchar.h>
#include <complex.h>
#include <malloc.h>
#include <xmmintrin.h>
struct __attribute__((packed)) pk { char c; int a[4]; long l; struct { short s[2]; } in; };
struct node { TAILQ_ENTRY(node) link; union { int i; struct { char a, b; }; }; unsigned f : 1, g : 9; double _Complex z; int (*fn)(int); };
TAILQ_HEAD(list, node);
typedef uint64_t __attribute__((aligned(1), may_alias)) u64u;
static const size_t n_static = sizeof("abc");
inline char *dupe(const char *s) { return strcpy(malloc(strlen(s) + 1), s); }
extern char *dupe(const char *);
__attribute__((target("arch=haswell"))) static void *hw(size_t n) { char *p = malloc(n); p[0] = 1; return p; }
__attribute__((target("avx2"))) static int av(int *p) { return p[1]; }
static int twice(int x) { return 2 * x; }
static int fmt(char *b, size_t n, const char *f, ...) { va_list ap; va_start(ap, f); int r = vsnprintf(b, n, f, ap); va_end(ap); return r; }
static double tr(int n, double (*m)[n]) { double t = 0; for (int i = 0; i < n; i++) t += m[i][i], t += (*m++)[0] * 0, m--; return t; }
struct pt { int x, y; }; static struct pt mk(void) { return (struct pt){1, 2}; } static struct pt *id(struct pt *p) { return p; }
int main(int argc, char **argv) {
  struct pk *p = calloc(2, sizeof *p); p[1].a[argc] = 3; p->l = p[1].a[1]; p->in.s[1] = 1; *p->a = 2;
  struct list l; TAILQ_INIT(&l);
  for (int i = 0; i < 3; i++) { struct node *n = calloc(1, sizeof *n); n->b = 1; n->g = 300; n->fn = twice; __real__ n->z = 1; TAILQ_INSERT_TAIL(&l, n, link); }
  struct node *n; int t = 0; TAILQ_FOREACH(n, &l, link) t += n->fn(n->b) + (*n->fn)(n->g);
  t += TAILQ_LAST(&l, list)->b;
  while ((n = TAILQ_FIRST(&l))) { TAILQ_REMOVE(&l, n, link); free(n); }
  char *s = dupe("hello world, again"); *(u64u *)(s + 1) ^= 0; t += isalpha(s[0]) != 0; t += toupper(*s); errno = 0;
  assert(s[0] == 'h' && strlen(s) > 2);
  char *save, *b = malloc(64); for (char *k = strtok_r(s, " ,", &save); k; k = strtok_r(NULL, " ,", &save)) t += (int)strspn(k, "hel");
  sprintf(b, "%d", t); snprintf(b + 8, 8, "%s", s); fmt(b + 16, 8, "%s", "x"); sprintf(b, "%1$s", s); stpcpy(stpcpy(b, "a"), "b");
  time_t zero = 0; strftime(b, 64, "%Y", gmtime(&zero)); explicit_bzero(b, 4); bzero(b, 2); t += !strcasecmp(b, s) + !bcmp(b, s, 2);
  int fd[2]; if (socketpair(AF_UNIX, SOCK_STREAM, 0, fd) || write(fd[0], s, 4) != 4 || read(fd[1], b, 2) != 2 || recv(fd[1], b, 2, 0) != 2) return 1;
  double (*m)[argc + 1] = calloc(4, sizeof(double)); m[1][1] = 2; t += (int)tr(2, m);
  t += id(&(struct pt){3, 4})->y + mk().x + ((struct pt *)b)->x * 0 + ((const struct { int q; } *)b)->q * 0 + (argv[0][0] != 0);
  _Atomic int *at = malloc(sizeof *at); atomic_init(at, 1); atomic_fetch_add(at, 1); *at += 1; at[0]++;
  void *al; if (posix_memalign(&al, 64, 64)) return 1; __m128 *vv = al; vv[1] = _mm_set1_ps(1); vv[1][2] = 3; t += (int)vv[1][2];
  int *one = (int *)malloc(4 * sizeof(int)) - 1; for (int i = 1; i <= 4; i++) one[i] = i; t += one[4]; 
  if (__builtin_cpu_supports("avx2")) { free(hw(4)); t += av(one + 1) * 0; } free(one + 1);
  register char *rp = s; t += *rp++; t += *++rp; t += rp[-1]; t += *(rp + 1); t += *(1 + rp); t += 1[rp]; t += *(rp - 1 + 1);
  wchar_t *w = calloc(4, sizeof *w); wcsncpy(w, L"ab", 4); wmemset(w, L'x', 3); t += (int)wcslen(w) + (wcscmp(w, L"xxx") == 0) + (wmemchr(w, 0, 4) != 0);
  char *nd = strndup(s, 2), *sd = strdupa(nd); t += strlen(sd);
  int k = 0; again: for (; k < 3; k++) { if (k == 1) { k++; goto again; } b[k] = 0; }
  t += ({ int r = 0; for (int i = 0; i < 2; i++) r += b[i]; r; }) * 0;
  ((void)0, s)[0] = 0;
  printf("%d %zu %ld\n", t, n_static, p->l);
  free(p); free(s); free(b); free(m); free(at); free(al); free(w); free(nd); free(memalign(32, 1)); free(reallocarray(0, 2, 2)); free(valloc(1));
}
