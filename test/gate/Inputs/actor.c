// Does what its arguments say, in order.
#define _GNU_SOURCE
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static void *volatile sink;

static void leak(void) {
  sink = malloc(24);
  sink = NULL;
}

static void freeTwice(void) {
  sink = malloc(8);
  free(sink);
  free(sink);
}

static void forkAndWait(void) {
  const pid_t child = fork();
  if (child == 0)
    return;
  waitpid(child, NULL, 0);
  exit(0);
}

static int awaitChild(void) {
  int status = 0;
  return wait(&status) < 0 || status != 0;
}

static int spawn(char **command) {
  return posix_spawnp(NULL, command[0], NULL, NULL, command, environ) || awaitChild();
}

static int vforkAndExec(char **command) {
  if (vfork() == 0) {
    execv("/nonexistent", command);
    _exit(execvp(command[0], command));
  }
  return awaitChild();
}

static void *blockEverySignal(void *blocked) {
  const unsigned long all = ~0UL;
  syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, NULL, sizeof all);
  sem_post(blocked);
  pause();
  return NULL;
}

static void startUnstoppableThread(void) {
  static sem_t blocked;
  pthread_t thread;
  sem_init(&blocked, 0, 0);
  pthread_create(&thread, NULL, blockEverySignal, &blocked);
  sem_wait(&blocked);
}

int main(int argc, char **argv) {
  for (int i = 1; i < argc; ++i) {
    const char *word = argv[i];
    if (!strcmp(word, "leak"))
      leak();
    else if (!strcmp(word, "free-twice"))
      freeTwice();
    else if (!strcmp(word, "fork"))
      forkAndWait();
    else if (!strcmp(word, "daemon") && daemon(1, 0) != 0)
      return 1;
    else if (!strcmp(word, "nap"))
      usleep(200000);
    else if (!strcmp(word, "pause"))
      sleep(20);
    else if (!strcmp(word, "pid"))
      dprintf(STDOUT_FILENO, "%d\n", getpid());
    else if (!strcmp(word, "raise"))
      raise(atoi(argv[++i]));
    else if (!strcmp(word, "exit"))
      return atoi(argv[i + 1]);
    else if (!strcmp(word, "unstoppable"))
      startUnstoppableThread();
    else if (!strcmp(word, "unpreload"))
      unsetenv("LD_PRELOAD");
    else if (!strcmp(word, "spawn"))
      return spawn(argv + i + 1);
    else if (!strcmp(word, "vfork"))
      return vforkAndExec(argv + i + 1);
    else if (!strcmp(word, "system"))
      return system(argv[i + 1]);
    else if (!strcmp(word, "popen"))
      return pclose(popen(argv[i + 1], "r"));
    else if (!strcmp(word, "exec"))
      return execvp(argv[i + 1], argv + i + 1);
  }
  return 0;
}
