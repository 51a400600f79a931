// RUN: %fresh && cp %s a.cpp && heapwarden g++ -w a.cpp -o program
// RUN: %status 23 heapwarden run --json r.json -- ./program
// RUN: heapwarden fix --apply r.json 2>&1 | FileCheck %s && cmp %s a.cpp
// clang-format off
#include <cstdlib>
#include <memory>

#define SAFE_DELETE(p) delete (p)

struct Base { virtual ~Base() {} };
struct Derived : Base { long more; };

// CHECK: a.cpp:[[@LINE+1]]: not fixed: this line releases blocks of different forms
void oneRight(int *p) { delete p; }
// CHECK: a.cpp:[[@LINE+1]]: not fixed: this line releases blocks of different forms
void bothWrong(int *p) { delete p; }

int main(int argc, char **) {
  oneRight(new int[2]);
  oneRight(new int);
  bothWrong(new int[2]);
  bothWrong(static_cast<int *>(std::malloc(4)));

  // CHECK: a.cpp:[[@LINE+1]]: not fixed: the release sits in a macro
  SAFE_DELETE(new int[2]);
  int *unused = nullptr;
  // CHECK: a.cpp:[[@LINE+1]]: not fixed: the release sits in a macro
  if (argc > 5) delete unused; else SAFE_DELETE(new int[2]);
  // CHECK: a.cpp:[[@LINE+1]]: not fixed: the line has more than one 'delete'
  if (argc > 5) delete unused; else delete new int[2];

  char *text = new char(argc + 9);
  // CHECK: a.cpp:[[@LINE+1]]: not fixed: the allocation is the likelier mistake: 'new char(n)'
  delete[] text;

  Base *bases = new Derived[2];
  // CHECK: a.cpp:[[@LINE+1]]: not fixed: 'Derived' is also released as another type, 'Base'
  delete bases;

  Base *placed = new (std::malloc(sizeof(Base))) Base;
  // CHECK: a.cpp:[[@LINE+1]]: not fixed: 'free' would skip the destructor of 'Base'
  delete placed;

  Base *byHand = new Base;
  byHand->~Base();
  // CHECK: a.cpp:[[@LINE+1]]: not fixed: the file calls a destructor by hand
  std::free(byHand);

  char *bytes = reinterpret_cast<char *>(new long[2]);
  // CHECK: a.cpp:[[@LINE+1]]: not fixed: the pointer is not plainly to a complete 'long'
  std::free(bytes);

  // CHECK: a.cpp:[[@LINE+1]]: not fixed: no form of 'realloc' suits 'new[]'
  std::free(std::realloc(new int[2], 64));

  std::unique_ptr<int> dereferenced(new int[2]);
  *dereferenced = 1;
  // CHECK: a.cpp:[[@LINE+1]]: not fixed: the 'std::unique_ptr' is not a local variable of plain use
  dereferenced.reset();
}
// CHECK: 0 releases fixed in 0 files, 12 declined
