// A hot, unpredictable recursion is cut; a helper's callers stay apart however hot they are.
// RUN: heapwarden gcc -g -O1 -fno-inline %s -o %t
// RUN: %status 23 heapwarden run --json %t.json -- %t 2>&1 | FileCheck %s
// RUN: grep -q '"cut": *true' %t.json
#include <stdlib.h>

struct tree {
  struct tree *left, *right;
};

static struct tree *grow(int depth) {
  struct tree *tree = malloc(sizeof *tree);
  tree->left = depth ? grow(depth - 1) : NULL;
  tree->right = depth ? grow(depth - 1) : NULL;
  return tree;
}

static void fell(struct tree *tree) {
  if (!tree)
    return;
  fell(tree->left);
  fell(tree->right);
  free(tree);
}

static void *checked(void *block) { return block ? block : (abort(), NULL); }
static void *inner(size_t size) { return checked(malloc(size)); }
static void *outer(size_t size) { return checked(inner(size)); }

int main(void) {
  for (int round = 0; round < 100; ++round)
    fell(grow(12));
  grow(2);
  for (int round = 0; round < 500000; ++round) {
    free(outer(1000));
    // CHECK: hot-stacks.c:[[#@LINE+1]]: error: 1,000 bytes
    void *block = outer(1000);
    if (round != 499999)
      free(block);
  }
  return 0;
}
