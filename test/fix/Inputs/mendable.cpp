#include "c-library.h"

#include <cstring>
#include <memory>

struct Timer {
  ~Timer() {}
};

void *opaque(void *pointer) { return pointer; }

void brackets() {
  const char *text = "delete text;";
  int *many = new int[3];
  delete many; // delete many;
  Timer *one = new Timer;
  delete[] one;
  Timer *timers = new Timer[2];
  ::delete timers;
}

void fromC() {
  char *name = strdup("name");
  delete[] name;
  const char *label = strdup("label");
  delete (label);
}

void toC() {
  double *values = new double[4];
  free(values);
  void *data = opaque(new Timer);
  ::free(data);
}

int main() {
  for (int round = 0; round < 2; ++round)
    brackets();
  brackets();
  fromC();
  toC();
  std::unique_ptr<char> path(new char[64]);
  return !path || !path.get();
}
