// The C++ library copies and fills through built-ins, which are checked by default.
// RUN: heapwarden --strict g++ -w %s -o %t
// RUN: %status 23 heapwarden run -- %t 2>&1 | FileCheck %s
#include <algorithm>
#include <string>

int main(int argc, char **) {
  int *from = new int[5](), *to = new int[4];
  char *bytes = new char[4];
  std::copy(from, from + 4 + argc, to);
  // CHECK-DAG: standard-algorithms.cpp:[[@LINE-1]]: error: {{.*}}write of 20 bytes{{.*}}[overrun]
  std::fill(bytes, bytes + 4 + argc, 'x');
  // CHECK-DAG: standard-algorithms.cpp:[[@LINE-1]]: error: {{.*}}write of 5 bytes{{.*}}[overrun]
  char *unterminated = new char[2]{'a', 'b'};
  const std::string text = unterminated;
  // CHECK-DAG: standard-algorithms.cpp:[[@LINE-1]]: error: {{.*}}read {{.*}}[overrun]
  delete[] from, delete[] to, delete[] bytes, delete[] unterminated;
  // CHECK: 3 findings
}
