// Thousands of samples are taken, and few of them are kept.
// RUN: %fresh && heapwarden --light gcc -O1 %s -o churn
// RUN: heapwarden run --profile --json r.json -- ./churn
// RUN: python3 -c "import json; made = json.load(open('r.json'))['profile']['processes'][0]['allocated_bytes']; \
// RUN:   late = sum(each > made[-1] / 2 for each in made); assert made[-1] > 1e9 and 3 < late < 120, made"
#include <stdlib.h>

int main(void) {
  for (long round = 0; round < 3000000; ++round) {
    void *volatile block = malloc(1000);
    free(block);
  }
}
