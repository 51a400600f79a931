// Does what its arguments say, in order.
#define _GNU_SOURCE
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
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
    else if (!strcmp(word, "exec"))
      return execvp(argv[i + 1], argv + i + 1);
  }
  return 0;
}
