// One fault of each kind, chosen by the first argument. docs/findings.md shows their reports.
#include <cstdlib>
#include <cstring>
#include <memory>
#include <string>

struct Widget {
  std::string title = "a title that needs a block of its own";
};

struct Shape {};
struct Circle : Shape {
  double radius = 1;
};

struct Folder {
  std::shared_ptr<Folder> parent, child;
};

void mismatch() {
  Widget *items = new Widget[10];
  delete items;
}

void wrongType() {
  Shape *shape = new Circle;
  delete shape;
}

void doubleFree() {
  char *line = strdup("colour=red");
  free(line);
  free(line);
}

void invalidFree() {
  char *value = strdup("  42");
  free(value + 2);
  free(value);
}

void overrun() {
  int *squares = new int[10];
  for (int i = 0; i <= 10; ++i)
    squares[i] = i * i;
  delete[] squares;
}

void underrun(int index) {
  int *levels = new int[3];
  std::memset(levels + index, 0, sizeof(int));
  delete[] levels;
}

void useAfterFree() {
  Circle *circle = new Circle;
  delete circle;
  circle->radius = 2;
}

void leak() { new Widget; }

void cycle() {
  auto root = std::make_shared<Folder>();
  root->child = std::make_shared<Folder>();
  root->child->parent = root;
}

void local(int count) {
  int levels[4];
  for (int i = 0; i <= count; ++i)
    levels[i] = i;
}

void useAfterScope() {
  int *latest = nullptr;
  {
    int value = 1;
    latest = &value;
  }
  *latest = 2;
}

void overlap(int length) {
  char path[] = "./notes";
  std::memcpy(path, path + 2, length);
}

int main(int argc, char **argv) {
  for (int i = 1; i < argc; ++i) {
    const std::string fault = argv[i];
    if (fault == "mismatch")
      mismatch();
    if (fault == "wrong-type")
      wrongType();
    if (fault == "double-free")
      doubleFree();
    if (fault == "invalid-free")
      invalidFree();
    if (fault == "overrun")
      overrun();
    if (fault == "underrun")
      underrun(-1);
    if (fault == "use-after-free")
      useAfterFree();
    if (fault == "leak")
      leak();
    if (fault == "cycle")
      cycle();
    if (fault == "local")
      local(argc + 2);
    if (fault == "use-after-scope")
      useAfterScope();
    if (fault == "overlap")
      overlap(argc + 4);
  }
}
