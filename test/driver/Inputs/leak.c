#include <stdlib.h>

struct Gadget {
  int parts[6];
};

int main(void) {
  struct Gadget *gadget = (struct Gadget *)malloc(sizeof *gadget);
  return gadget == 0;
}
