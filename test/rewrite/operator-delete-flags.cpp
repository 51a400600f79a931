// The hook deduces which operator delete a type has. The program stands in for the runtime.
// RUN: g++ -std=c++20 -w %hooks %s -o %t && %t | FileCheck %s
// RUN: clang++ -std=c++20 -w %hooks %s -o %t && %t | FileCheck %s
// clang-format off
#include "new_delete.h"

#include <cstdio>
#include <new>

int __heapwarden_releasing(const volatile void *, const char *name, const char *, unsigned long traits) {
  return std::printf("%s:%s%s\n", name, traits & __heapwarden_global_delete ? " global" : "",
                     traits & __heapwarden_may_destroy ? " destroying" : "");
}
#define SHOW(Type, form) __heapwarden_delete(static_cast<Type *>(nullptr), #Type, +form)

struct Plain {};
struct Own { void operator delete(void *); };
struct Inherited final : Own {};
struct Sized { void operator delete(void *, std::size_t); void operator delete(void *, Plain &); };
union Aligned { void operator delete(void *, std::align_val_t); };
struct OwnArray { void operator delete[](void *, std::size_t); };
struct Destroying { void operator delete(Destroying *, std::destroying_delete_t, std::size_t); };
class Private { void operator delete(void *); };

int main() {
  SHOW(int, __heapwarden_form_delete);            // CHECK:      int: global{{$}}
  SHOW(const Plain, __heapwarden_form_delete);    // CHECK-NEXT: Plain: global{{$}}
  SHOW(Own, __heapwarden_form_delete);            // CHECK-NEXT: Own:{{$}}
  SHOW(Own, __heapwarden_form_delete_array);      // CHECK-NEXT: Own: global{{$}}
  SHOW(Inherited, __heapwarden_form_delete);      // CHECK-NEXT: Inherited:{{$}}
  SHOW(Sized, __heapwarden_form_delete);          // CHECK-NEXT: Sized:{{$}}
  SHOW(Aligned, __heapwarden_form_delete);        // CHECK-NEXT: Aligned:{{$}}
  SHOW(OwnArray, __heapwarden_form_delete);       // CHECK-NEXT: OwnArray: global{{$}}
  SHOW(OwnArray, __heapwarden_form_delete_array); // CHECK-NEXT: OwnArray:{{$}}
  SHOW(Destroying, __heapwarden_form_delete);     // CHECK-NEXT: Destroying: destroying{{$}}
  SHOW(Private, __heapwarden_form_delete);        // CHECK-NEXT: Private: destroying{{$}}
  // What the rewriter passes for `::delete`.
  SHOW(Destroying, __heapwarden_form_delete + int{__heapwarden_global_delete});
  // CHECK-NEXT: Destroying: global{{$}}
}
