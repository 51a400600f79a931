// Adjacency lists that grow by realloc, through a helper, and breadth-first searches over them.
#include <stdio.h>
#include <stdlib.h>

enum { VertexCount = 100000, EdgeCount = 800000 };

struct Vertex {
  int *neighbours;
  int count, capacity;
};

static void *resized(void *block, size_t bytes) {
  block = realloc(block, bytes);
  if (!block)
    abort();
  return block;
}

static void connect(struct Vertex *from, int to) {
  if (from->count == from->capacity) {
    from->capacity = 2 * from->capacity + 2;
    from->neighbours = resized(from->neighbours, from->capacity * sizeof(int));
  }
  from->neighbours[from->count++] = to;
}

static int reachableFrom(const struct Vertex *vertices, int start) {
  char *seen = calloc(VertexCount, 1);
  int *queue = resized(NULL, VertexCount * sizeof *queue), count = 1;
  seen[queue[0] = start] = 1;
  for (int next = 0; next < count; ++next) {
    const struct Vertex *vertex = &vertices[queue[next]];
    for (int edge = 0; edge < vertex->count; ++edge) {
      const int other = vertex->neighbours[edge];
      if (!seen[other])
        seen[queue[count++] = other] = 1;
    }
  }
  free(seen);
  free(queue);
  return count;
}

int main(void) {
  unsigned state = 1;
  long total = 0;
  for (int round = 0; round < 10; ++round) {
    struct Vertex *vertices = calloc(VertexCount, sizeof *vertices);
    for (int edge = 0; edge < EdgeCount; ++edge)
      connect(&vertices[rand_r(&state) % VertexCount], rand() % VertexCount);
    total += reachableFrom(vertices, round) + reachableFrom(vertices, round + 100);
    for (int index = 0; index < VertexCount; ++index)
      free(vertices[index].neighbours);
    free(vertices);
  }
  printf("%ld\n", total);
  return 0;
}
