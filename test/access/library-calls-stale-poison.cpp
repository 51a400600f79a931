// Poison goes with the mapping, the stack or the frames that it described.
// RUN: g++ -DPLAIN -shared -fPIC %s -o %t.so && heapwarden g++ -w %s %t.so -o %t && heapwarden run -- %t
#include <csetjmp>

#ifdef PLAIN
void jump(jmp_buf to) { longjmp(to, 1); }
void raiseError() { throw 1; }
#else
#include <cassert>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

extern "C" void __asan_poison_memory_region(void *, size_t);
extern "C" int __asan_address_is_poisoned(void *);
void jump(jmp_buf to);
void raiseError();

jmp_buf back;
char *volatile pastLocal;

void leave(bool byJump) {
  char deep[2048];
  pastLocal = deep + sizeof deep;
  assert(__asan_address_is_poisoned(pastLocal));
  byJump ? jump(back) : raiseError();
}

char *poisonedPages(char *at, size_t size) {
  auto *pages = static_cast<char *>(mmap(
      at, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | (at ? MAP_FIXED : 0), -1, 0));
  assert(!__asan_address_is_poisoned(pages));
  __asan_poison_memory_region(pages, size);
  assert(__asan_address_is_poisoned(pages));
  return pages;
}

int main() {
  if (!setjmp(back))
    leave(true);
  assert(!__asan_address_is_poisoned(pastLocal));

  char *pages = poisonedPages(poisonedPages(nullptr, 8192), 8192);
  syscall(SYS_munmap, pages + 4096, 4096);
  assert(mremap(pages, 4096, 8192, 0) == pages);
  assert(__asan_address_is_poisoned(pages) && !__asan_address_is_poisoned(pages + 4096));
  munmap(pages, 8192);
  assert(!__asan_address_is_poisoned(pages));

  ucontext_t context;
  getcontext(&context);
  context.uc_stack = {poisonedPages(nullptr, 8192), 0, 8192};
  makecontext(&context, raiseError, 0);
  assert(!__asan_address_is_poisoned(context.uc_stack.ss_sp));

  try {
    leave(false);
  } catch (int) {
  }
  assert(!__asan_address_is_poisoned(pastLocal));
}
#endif
