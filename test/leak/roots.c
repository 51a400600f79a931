// Each root keeps a block, and without the root the block leaks.
// RUN: heapwarden gcc -w -shared -fPIC -DLIBRARY %s -o %t.so
// RUN: heapwarden gcc -w -O0 -pthread %s -o %t.0 && heapwarden clang -w -O2 -pthread %s -o %t.2
// RUN: for program in %t.0 %t.2; do \
// RUN:   for root in $($program); do \
// RUN:     echo $root && $program $root keep %t.so && %status 23 $program $root drop %t.so || exit 1; \
// RUN:   done; \
// RUN: done
#define _GNU_SOURCE
#ifdef LIBRARY
void *inLibrary;
__thread void *inLibraryThread;
#else
#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <threads.h>
#include <ucontext.h>
#include <unistd.h>

typedef void *volatile Slot;

static int keeps;
static char **arguments;
static sem_t filled;
Slot global;
__thread Slot perThread;

static __attribute__((noinline)) void fillWith(Slot *slot, uintptr_t tag) {
  *slot = (void *)((uintptr_t)malloc(100) + tag);
  if (!keeps)
    *slot = NULL;
}

// What the calls left in dead frames and scratch registers must not keep the block.
static __attribute__((noinline, no_sanitize_address)) void scrub(void) {
  volatile char frames[8192];
  explicit_bzero((char *)frames, sizeof frames);
  free(malloc(1));
}

static void fill(Slot *slot) {
  fillWith(slot, 0);
  scrub();
}

static Slot *mapped(int flags) {
  return mmap(NULL, 1 << 30, PROT_READ | PROT_WRITE, MAP_ANONYMOUS | MAP_NORESERVE | flags, -1, 0);
}
static Slot *inLibrary(const char *name) { return dlsym(dlopen(arguments[3], RTLD_NOW), name); }

static void globalVariable(void) { fill(&global); }
static void interior(void) { fillWith(&global, 57); }
static void pastTheEnd(void) { fillWith(&global, 100); }
static void tagged(void) { fillWith(&global, (uintptr_t)0xabcd << 48 | 3); }
static void threadLocal(void) { fill(&perThread); }
static void libraryGlobal(void) { fill(inLibrary("inLibrary")); }
static void libraryThreadLocal(void) { fill(inLibrary("inLibraryThread")); }
static void argument(void) { fill((Slot *)&arguments[0]); }
static void privateMapping(void) { fill(mapped(MAP_PRIVATE) + 12345678); }
static void sharedMapping(void) { fill(mapped(MAP_SHARED) + 12345678); }
static void ownBreak(void) { fill(sbrk(64)); }
static void otherBlock(void) { fill(global = malloc(8)); }
static void largeBlock(void) { fill((Slot *)(global = malloc(1 << 24)) + 1000001); }

static void readOnlyMapping(void) {
  Slot *table = mapped(MAP_PRIVATE);
  fill(table);
  mprotect((void *)table, 4096, PROT_READ);
}

// As when the kernel reclaims the page.
static void dormantSharedPage(void) {
  Slot *table = mapped(MAP_SHARED) + 4096;
  fill(table);
  madvise((void *)table, 4096, MADV_DONTNEED);
}

// Before Linux 6.13 the advice fails.
static void blockWithGuardRegion(void) {
  enum { installGuard = 102 };
  fill((Slot *)(global = valloc(3 * 4096)) + 1024);
  madvise((char *)global + 4096, 4096, installGuard);
}

static void threadKey(void) {
  pthread_key_t key;
  Slot slot;
  pthread_key_create(&key, NULL);
  fill(&slot);
  pthread_setspecific(key, slot);
}

static void withoutDescriptors(void) {
  Slot *table = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  fill(table);
  // With no way to /proc the dead stack cannot be told from the rest.
  scrub();
  setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, 0});
}

static void inaccessibleMapping(void) {
  Slot *table = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  fill(table);
  mprotect((void *)table, 4096, PROT_NONE);
}

static void inaccessibleBlock(void) {
  fill(global = valloc(4096));
  mprotect(global, 4096, PROT_NONE);
}

static void signalStack(void) {
  sigaltstack(&(stack_t){malloc(65536), keeps ? 0 : SS_DISABLE, 65536}, NULL);
}

static void unaligned(void) { fill((Slot *)((char *)(global = malloc(20)) + 3)); }

static void epollData(void) {
  struct epoll_event event = {EPOLLIN};
  fill(&global);
  event.data.ptr = global;
  epoll_ctl(epoll_create1(0), EPOLL_CTL_ADD, epoll_create1(0), &event);
  global = NULL;
}

static void liveFrame(void) {
  Slot local;
  fill(&local);
  exit(0);
}

static void finishOnFiber(void) { exit(0); }

static __attribute__((noinline)) void switchTo(ucontext_t *fiber) {
  Slot local;
  fill(&local);
  setcontext(fiber);
}

static void frameBelowFiber(void) {
  char stack[65536];
  ucontext_t fiber;
  getcontext(&fiber);
  fiber.uc_stack = (stack_t){stack, 0, sizeof stack};
  makecontext(&fiber, finishOnFiber, 0);
  switchTo(&fiber);
}

static void *holdAndSleep(void *inThreadLocal) {
  Slot local;
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, NULL);
  fill(inThreadLocal ? &perThread : &local);
  sem_post(&filled);
  pause();
  abort();
}

static void *holdInRegister(void *unused) {
  Slot local;
  fill(&local);
  __asm__ volatile("movq %0, %%r9; movq $0, %0; movl $1, %1; 1: pause; jmp 1b"
                   : "+m"(local), "=m"(global)::"r9");
  return unused;
}

static void *holdAndEnd(void *unused) {
  Slot local;
  fill(&local);
  perThread = local;
  return local;
}

static void sleeper(void *inThreadLocal) {
  pthread_t thread;
  sem_init(&filled, 0, 0);
  pthread_create(&thread, NULL, holdAndSleep, inThreadLocal);
  sem_wait(&filled);
}

static void otherStack(void) { sleeper(NULL); }
static void otherThreadLocal(void) { sleeper(&filled); }

static void otherRegister(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, holdInRegister, NULL);
  while (!global)
    usleep(100);
}

// An ended thread's stack, variables and descriptor all still hold the pointer, and none counts.
static void notEndedThread(void) {
  const int keepsResult = keeps;
  pthread_t thread;
  keeps = 1;
  pthread_create(&thread, NULL, holdAndEnd, NULL);
  pthread_join(thread, keepsResult ? (void **)&global : NULL);
}

static int threadCount(void) {
  struct stat tasks;
  stat("/proc/self/task", &tasks);
  return tasks.st_nlink - 2;
}

static void awaitOtherThreads(void) {
  while (threadCount() > 1)
    usleep(100);
}

static void unjoinedResult(void) {
  const int joins = !keeps;
  pthread_t thread;
  keeps = 1;
  pthread_create(&thread, NULL, holdAndEnd, NULL);
  if (joins)
    pthread_join(thread, NULL);
  awaitOtherThreads();
}

static void detachedResult(void) {
  const int detaches = !keeps;
  pthread_t thread;
  keeps = 1;
  pthread_create(&thread, NULL, holdAndEnd, NULL);
  if (detaches)
    pthread_detach(thread);
  awaitOtherThreads();
}

static void *sleepOrEnd(void *argument) {
  argument = NULL;
  while (keeps)
    pause();
  return NULL;
}

static void threadArgument(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, sleepOrEnd, malloc(100));
  if (!keeps)
    awaitOtherThreads();
  scrub();
}

static void stackWithoutGuard(void) {
  const int keepsResult = keeps;
  pthread_attr_t attributes;
  pthread_t thread;
  keeps = 1;
  pthread_attr_init(&attributes);
  pthread_attr_setguardsize(&attributes, 0);
  pthread_create(&thread, &attributes, holdAndEnd, NULL);
  pthread_join(thread, keepsResult ? (void **)&global : NULL);
}

static int holdInC11Thread(void *slot) {
  *(Slot *)slot = holdAndEnd(NULL);
  return 7;
}

static void c11Thread(void) {
  const int keepsResult = keeps;
  thrd_t thread;
  int result = 0;
  keeps = 1;
  thrd_create(&thread, holdInC11Thread, (void *)&global);
  if (thrd_join(thread, &result) != thrd_success || result != 7)
    abort();
  if (!keepsResult)
    global = NULL;
}

static void belowSuppliedStack(void) {
  char *memory = mmap(NULL, 1 << 20, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(memory, 4096, PROT_NONE);
  pthread_attr_t attributes;
  pthread_t thread;
  fill((Slot *)(memory + 4096));
  keeps = 1;
  sem_init(&filled, 0, 0);
  pthread_attr_init(&attributes);
  pthread_attr_setstack(&attributes, memory + (1 << 19), 1 << 19);
  pthread_create(&thread, &attributes, holdAndSleep, NULL);
  sem_wait(&filled);
}

#define ROOT(name) {#name, name}
static const struct {
  const char *name;
  void (*hold)(void);
} roots[] = {ROOT(globalVariable),
             ROOT(interior),
             ROOT(pastTheEnd),
             ROOT(tagged),
             ROOT(threadLocal),
             ROOT(libraryGlobal),
             ROOT(libraryThreadLocal),
             ROOT(argument),
             ROOT(privateMapping),
             ROOT(sharedMapping),
             ROOT(ownBreak),
             ROOT(otherBlock),
             ROOT(largeBlock),
             ROOT(readOnlyMapping),
             ROOT(threadKey),
             ROOT(withoutDescriptors),
             ROOT(liveFrame),
             ROOT(frameBelowFiber),
             ROOT(otherStack),
             ROOT(otherThreadLocal),
             ROOT(otherRegister),
             ROOT(notEndedThread),
             ROOT(unaligned),
             ROOT(epollData),
             ROOT(inaccessibleMapping),
             ROOT(inaccessibleBlock),
             ROOT(signalStack),
             ROOT(unjoinedResult),
             ROOT(detachedResult),
             ROOT(threadArgument),
             ROOT(stackWithoutGuard),
             ROOT(c11Thread),
             ROOT(dormantSharedPage),
             ROOT(blockWithGuardRegion),
             ROOT(belowSuppliedStack)};

int main(int count, char **values) {
  arguments = values;
  for (size_t index = 0; index < sizeof roots / sizeof *roots; ++index) {
    if (count == 1) {
      puts(roots[index].name);
    } else if (strcmp(values[1], roots[index].name) == 0) {
      keeps = strcmp(values[2], "keep") == 0;
      roots[index].hold();
    }
  }
  return 0;
}
#endif
