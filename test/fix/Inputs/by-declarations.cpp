#include <cstdlib>
#include <cstring>

#include "job.h"

app::Job *current;

void finish() {
  current = new app::Job;
  free(current);
}

void batch() {
  app::Job *jobs = new app::Job[2];
  delete jobs;
}

// Three variables have one name.
void untyped(void *item) {
  // The cast needs a class that only the header defines.
  free(item);
}

void constant() {
  using Text = const char *;
  Text item = strdup("a");
  delete item;
}

void plain() {
  char *item = strdup("b");
  delete item;
}

int main() {
  finish();
  batch();
  untyped(new app::Job);
  constant();
  plain();
}
