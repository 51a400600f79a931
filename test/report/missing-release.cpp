// One missing release is one finding, whichever lines made its blocks, and at any addresses.
// RUN: %fresh && heapwarden g++ -w %s -o gcc && heapwarden --light clang++ -w -g %s -o clang
// RUN: for program in $(yes gcc clang | head -20); do %status 23 heapwarden run --json r.json -- ./$program 2>&1 | \
// RUN:   FileCheck %s --implicit-check-not=error: || exit 1; done
// RUN: %status 23 heapwarden report r.json 2>&1 | FileCheck %s --implicit-check-not=error:
#include <cstdlib>
#include <cstring>
#include <vector>

struct Shape {
  virtual ~Shape() {}
};
template <int Size> struct Sized : Shape {
  char padding[Size];
};

// CHECK: :[[@LINE+8]]: error: {{.*}} 2 blocks made by 'new Sized<9000>' and others are leaked
// CHECK: note: the last pointer seen was in the std::vector of 'Shape*' released here
// CHECK: :[[@LINE+7]]: note: also
struct Scene {
  std::vector<Shape *> shapes;
};
void draw() {
  Scene scene;
  scene.shapes.push_back(new Sized<9000>);
  scene.shapes.push_back(new Sized<8000>);
}

struct Entry {
  char *key, *value;
};
// This forgets both members.
// CHECK: :[[@LINE+8]]: error: 7,001 bytes in 2 blocks
// CHECK: :[[@LINE+3]]: note: the last pointer seen was at offset 8 of the 'Entry' released here
// CHECK: :[[@LINE+5]]: error: 6,001 bytes in 2 blocks
// CHECK: :[[@LINE+1]]: note: the last pointer seen was in the 'Entry' released here
void destroy(Entry *entry) { delete entry; }
void fill() {
  Entry *first = new Entry, *second = new Entry;
  char *key = (char *)calloc(1, 6000);
  char *value = (char *)calloc(1, 7000);
  *first = {key, value};
  key = strdup("");
  value = strdup("");
  *second = {key, value};
  destroy(first);
  destroy(second);
}

// CHECK: :[[@LINE+4]]: error: 5,001 bytes in 2 blocks
// CHECK: note: several lines store such blocks in the member 'Text::data'
struct Text {
  Text(char) { data = new char[1]; }
  Text() : data(new char[5000]) {}
  char *data;
};
// CHECK: :[[@LINE+2]]: error: 4,500 bytes in 1 block
struct Image {
  Image() : data(new char[4500]) {}
  char *data;
};

Shape *create(bool isLarge) {
  if (isLarge)
    return new Sized<4000>;
  return new Sized<8>;
}
void keepNothing() {
  Text one('a'), other;
  Image image;
  // CHECK: :[[@LINE+2]]: error: {{.*}} 2 blocks made by 'new Sized<4000>' and others
  for (bool isLarge : {false, true})
    create(isLarge);
}

// A queue hands its payloads on, and most callers release them. Those that forget are at fault.
struct Node {
  char *payload;
};
char *pop(Node *node) {
  char *payload = node->payload;
  delete node;
  return payload;
}
void consume() {
  for (int round = 0; round < 3; ++round)
    free(pop(new Node{strdup("")}));
  // CHECK: :[[@LINE+1]]: error: 300 bytes in 1 block
  pop(new Node{(char *)calloc(1, 300)});
  // CHECK: :[[@LINE+1]]: error: 200 bytes in 1 block
  pop(new Node{(char *)calloc(1, 200)});
}

// A cursor points to its owner, and releasing it loses nothing.
struct Cursor {
  char *table;
};
void read(char *table) { delete new Cursor{table}; }
void readBoth() {
  // CHECK: :[[@LINE+1]]: error: 100 bytes in 1 block
  read(new char[100]);
  // CHECK: :[[@LINE+1]]: error: 50 bytes in 1 block
  read(new char[50]);
}

int main() {
  draw();
  fill();
  keepNothing();
  consume();
  readBoth();
  // CHECK-NOT: last pointer
  // CHECK: heapwarden: 10 findings
}
