// A service that a signal stops while it waits has lost every block that it no longer uses.
// RUN: heapwarden gcc -w -g %s -o %t && %status 23 heapwarden run -- %t 2>&1 | FileCheck %s
// CHECK: 80 bytes in 5 blocks
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

// The last reply's address stays in the register of write's second argument.
static void answer(int descriptor) { write(descriptor, calloc(1, 16), 16); }

static int isAsleep(pid_t process) {
  char path[64], state = 0;
  sprintf(path, "/proc/%d/stat", process);
  FILE *status = fopen(path, "r");
  fscanf(status, "%*d %*s %c", &state);
  fclose(status);
  return state == 'S';
}

int main(void) {
  int channel[2];
  pipe(channel);
  const pid_t service = fork();
  if (service == 0) {
    for (int request = 0; request < 5; ++request)
      answer(channel[1]);
    pause();
  }
  char reply[16];
  for (int request = 0; request < 5; ++request)
    read(channel[0], reply, sizeof reply);
  while (!isAsleep(service))
    usleep(1000);
  kill(service, SIGTERM);
  wait(NULL);
}
