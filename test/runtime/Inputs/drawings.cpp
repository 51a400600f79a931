#include <heapwarden/heapwarden.h>

struct Point {
  int x, y;
};
struct Named {
  int id = 7;
  ~Named() {}
};

int main() {
  Point *one = new Point;
  Point *plain = new Point[3]();
  Named *counted = new Named[3];
  char *mapped = new char[200000];
  heapwarden_describe(one);
  heapwarden_describe(plain);
  heapwarden_describe(counted);
  heapwarden_describe(mapped);
  delete one;
  delete[] plain;
  delete[] counted;
  delete[] mapped;
}
