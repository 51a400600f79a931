// A fault in the baseline hides no other fault at the same block.
// RUN: gcc -g -DLIBRARY -c %s -o %t.o
// RUN: heapwarden gcc -w -g %s %t.o -o %t
// DEFINE: %{known} =
// DEFINE: %{check} = %status 23 heapwarden run --json %t.json -- %t %{known} && \
// DEFINE:   heapwarden run --baseline %t.json -- %t %{known} && \
// DEFINE:   %status 23 heapwarden run --baseline %t.json -- %t %{known} more 2>&1 | FileCheck %s

// REDEFINE: %{known} = seen
// RUN: %{check} --check-prefix=SEEN
// REDEFINE: %{known} = unseen
// RUN: %{check} --check-prefix=UNSEEN
// REDEFINE: %{known} = guarded
// RUN: %{check} --check-prefix=GUARDED
// REDEFINE: %{known} = twice
// RUN: %{check} --check-prefix=PATTERN
#include <stdlib.h>

#ifdef LIBRARY
void writeUnseen(char *block, int index) { block[index] = 1; }
// GUARDED: hide-nothing.c:[[#@LINE+1]]: error: write{{.*}}[overrun]
void writeUnseenToo(char *block, int index) { block[index] = 2; }
#else
void writeUnseen(char *block, int index), writeUnseenToo(char *block, int index);

int main(int count, char **arguments) {
  const int more = count > 2;
  char *block = malloc(arguments[1][0] == 'g' ? 32 : 20);
  switch (arguments[1][0]) {
  case 's':
    block[20] = 1;
    // SEEN: hide-nothing.c:[[#@LINE+2]]: error: write{{.*}}[overrun]
    if (more)
      block[20] = 2;
    break;
  case 'u':
    block[20] = 1;
    // UNSEEN: error: write to element 22 {{.*}}[overrun]
    if (more)
      writeUnseen(block, 22);
    break;
  case 'g':
    writeUnseen(block, 32);
    if (more)
      writeUnseenToo(block, 32);
    break;
  case 't':
    free(block);
    // PATTERN: hide-nothing.c:[[#@LINE+2]]: error: use of a pointer that was read from
    if (free(block), more)
      free((void *)0xdddddddddddddddd);
    return 0;
  }
  free(block);
  return 0;
}
#endif
