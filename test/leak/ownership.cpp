// The records say which leaks own which, and which own each other.
// RUN: heapwarden g++ -w %s -o %t
// RUN: %status 23 env HEAPWARDEN_OPTIONS=tool=/nonexistent %t 2>&1 | grep '"kind":"leak"' > %t.leaks
// RUN: FileCheck %s < %t.leaks && count 7 < %t.leaks

template <int Size> struct Node {
  void *links[2] = {};
  char padding[Size - sizeof links];
};

// A long list is its head, and one group for the rest.
// CHECK-DAG: "id":[[#HEAD:]],{{.*}}"blocks":1,"bytes":1000}
// CHECK-DAG: "blocks":99999,"bytes":99999000,"owner":[[#HEAD]]}
static void list() {
  void *head = nullptr;
  for (int index = 0; index < 100000; ++index)
    head = new Node<1000>{{head}};
}

// The tail hangs from the cycle, though it was allocated first. Ten such cycles are one.
// CHECK-DAG: "blocks":10,"bytes":320,"cycle":[[#CYCLE:]]}
// CHECK-DAG: "id":[[#SECOND:]],{{.*}}"blocks":10,"bytes":480,"cycle":[[#CYCLE]]}
// CHECK-DAG: "blocks":10,"bytes":240,"owner":[[#SECOND]]}
static void cycle() {
  auto *tail = new Node<24>;
  auto *first = new Node<32>;
  first->links[0] = new Node<48>{{first, tail}};
}

// A cycle that has an owner is no cycle of ownership, and a block does not own itself.
// CHECK-DAG: "id":[[#OWNER:]],{{.*}}"blocks":1,"bytes":56}
// CHECK-DAG: "blocks":2,"bytes":128,"owner":[[#OWNER]]}
static void ownedCycle() {
  Node<64> *pair[2];
  for (auto *&node : pair)
    node = new Node<64>;
  pair[0]->links[0] = pair[1];
  pair[1]->links[0] = pair[0];
  auto *owner = new Node<56>{{pair[0]}};
  owner->links[1] = owner;
}

int main() {
  list();
  for (int repeat = 0; repeat < 10; ++repeat)
    cycle();
  ownedCycle();
}
