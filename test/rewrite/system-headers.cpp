// Sites in system headers are read from their tokens, and still give a form and a type.
// RUN: heapwarden --strict g++ -isystem %S/Inputs/system %s -o %t
// RUN: %status 23 heapwarden run -- %t 2>&1 | FileCheck %s
// RUN: heapwarden --strict clang++ -O2 -isystem %S/Inputs/system %s -o %t
// RUN: %status 23 heapwarden run -- %t 2>&1 | FileCheck %s
#include <library.h>

int main() {
  std::free(library::one<double>());
  // CHECK-DAG: 'new double'
  std::free(library::one<char[7]>());
  // CHECK-DAG: 'new char[7]'
  std::free(library::nested());
  // CHECK-DAG: 'new library::Box<library::Box<int, library::Box<char
  std::free(library::Link<int>::make());
  // CHECK-DAG: 'new library::Link<int>'
  std::free(library::deduced());
  // CHECK-DAG: 'new library::Fixed<long
  std::free(library::row());
  // CHECK-DAG: 'new short{{.*}}[3]'
  std::free(library::pointers(4));
  // CHECK-DAG: 'new const long{{.*}}*[4]'
  std::free(library::bracketed());
  // CHECK-DAG: 'new float[2]'
  delete library::placed(library::block());
  // CHECK-DAG: 'malloc'
  library::drop(true, new int[9]);
  // CHECK-DAG: 'delete' {{.*}} 'new int[9]'
  library::drop(false, new int[9]);
  // CHECK: 10 findings
}
