// Leaves the given number of blocks reachable, and prints the time at which main returns.
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

struct Node {
  struct Node *children[2];
};
struct Node *root;

static struct Node *grow(long count) {
  if (count == 0)
    return NULL;
  struct Node *node = malloc(sizeof *node);
  node->children[0] = grow(count / 2);
  node->children[1] = grow((count - 1) / 2);
  return node;
}

int main(int count, char **arguments) {
  root = grow(count > 1 ? atol(arguments[1]) : 0);
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  printf("%ld.%09ld\n", now.tv_sec, now.tv_nsec);
  return 0;
}
