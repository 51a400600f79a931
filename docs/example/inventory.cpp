// Three heap faults that an ordinary build lets pass, or blames on something else.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>

struct Item {
  std::string name;
  int count = 0;
};

// A mismatch: an array from new[] needs delete[].
void clearShelf(int size) {
  Item *shelf = new Item[size];
  delete shelf;
}

// A leak: the early return forgets the item.
bool order(const char *name, int count) {
  Item *item = new Item{name, count};
  if (count <= 0)
    return false;
  delete item;
  return true;
}

// An overrun: there is no room for the terminating zero.
void printLabel(const char *name) {
  char *label = static_cast<char *>(std::malloc(std::strlen(name)));
  std::strcpy(label, name);
  std::puts("label printed");
  std::free(label);
}

int main() {
  clearShelf(10);
  order("bolt", 0);
  printLabel("washer");
}
