// A child looks first at the pages that it has written. That must change no finding.
// RUN: heapwarden --light gcc -w -g %s -o %t
// RUN: for deed in nothing attach; do heapwarden run -- %t $deed || exit 1; done
// RUN: for deed in lose detach; do \
// RUN:   %status 23 heapwarden run -- %t $deed 2>&1 | grep '1 finding (1 leak); 77 bytes' || exit 1; \
// RUN: done
// RUN: for deed in damage damage-and-exec damage-and-fork; do \
// RUN:   %status 23 heapwarden run -- %t $deed 2>&1 | FileCheck %s || exit 1; \
// RUN: done
// CHECK: 1 finding (1 overrun)

// The child leaves the inherited heap unread: the records of its blocks alone fill 200 pages.
// RUN: %t count
#include "../runtime/Inputs/require.h"
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

struct node {
  struct node *next;
  void *attached;
};

static struct node *list;
static void *volatile kept;

static struct node *nodeAt(int index) {
  struct node *node = list;
  while (index--)
    node = node->next;
  return node;
}

static void act(const char *deed) {
  kept = malloc(77);
  if (strcmp(deed, "attach") == 0 || strcmp(deed, "detach") == 0)
    nodeAt(50000)->attached = kept;
  if (strcmp(deed, "detach") == 0)
    nodeAt(20000)->next = NULL;
  if (strcmp(deed, "nothing") != 0 && strcmp(deed, "count") != 0 && !strstr(deed, "damage"))
    kept = NULL;
  if (strstr(deed, "damage"))
    ((char *)nodeAt(50000))[sizeof(struct node)] = 1;
  if (strstr(deed, "exec"))
    execlp("true", "true", NULL);
  // The grandchild shares the damaged page for as long as the child lives.
  int ends[2];
  if (strstr(deed, "fork") && pipe(ends) == 0 && fork() == 0)
    _exit(close(ends[1]) || read(ends[0], ends, 1));
}

int main(int count, char **arguments) {
  for (int index = 0; index < 100000; ++index) {
    struct node *node = malloc(sizeof *node);
    *node = (struct node){list, NULL};
    list = node;
  }
  if (fork() == 0) {
    act(arguments[1]);
    return 0;
  }
  struct rusage usage;
  wait3(NULL, 0, &usage);
  REQUIRE(strcmp(arguments[1], "count") != 0 || usage.ru_minflt < 200);
}
