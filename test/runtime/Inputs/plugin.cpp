#include <stdlib.h>
#include <string.h>

extern "C" char *grow(char *text) {
  return strcat(static_cast<char *>(realloc(text, 100)), " grown");
}
extern "C" int *make() { return new int(7); }
extern "C" void drop(int *number) { delete number; }

extern "C" void leak() {
  int *volatile lost = new int[LEAKED];
  (void)lost;
}
