// A leak check makes no other thread's sleep fail, as a signal of the program's own does.
// RUN: heapwarden gcc -w -O1 -pthread %s -o %t && %t
#define _GNU_SOURCE
#include "../runtime/Inputs/require.h"
#include <heapwarden/heapwarden.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/select.h>
#include <unistd.h>

static volatile int isOver;
static volatile int pauses;

// Short sleeps of several kinds, so that the thread is seldom where /proc has just shown it.
static void *nap(void *unused) {
  while (!isOver) {
    REQUIRE(usleep(1) == 0);
    REQUIRE(ppoll(NULL, 0, &(struct timespec){0, 1000}, NULL) == 0);
    REQUIRE(select(0, NULL, NULL, NULL, &(struct timeval){0, 1}) == 0);
  }
  return NULL;
}

static void *countPauses(void *unused) {
  for (;; ++pauses)
    pause();
}

static void nothing(int signal) {}

int main(void) {
  pthread_t nappers[3], pauser;
  signal(SIGUSR1, nothing);
  pthread_create(&pauser, NULL, countPauses, NULL);
  for (int index = 0; index < 3; ++index)
    pthread_create(&nappers[index], NULL, nap, NULL);
  for (int check = 0; check < 150; ++check)
    REQUIRE(heapwarden_check_leaks_since(heapwarden_mark()) == 0);
  isOver = 1;
  for (int index = 0; index < 3; ++index)
    pthread_join(nappers[index], NULL);
  REQUIRE(pauses == 0);
  while (pauses == 0) {
    pthread_kill(pauser, SIGUSR1);
    usleep(1000);
  }
}
