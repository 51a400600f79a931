// Every way to make a block against every way to release it, behind each kind of operator.
// RUN: heapwarden g++ -w -std=c++17 %s -o %t.gcc && heapwarden clang++ -w -O2 -std=c++17 %s -o %t.clang
// RUN: python3 %S/Inputs/check_forms.py %t.gcc && python3 %S/Inputs/check_forms.py %t.clang
// RUN: heapwarden g++ -w -std=c++17 -DREPLACED %s -o %t.replaced && python3 %S/Inputs/check_forms.py %t.replaced replaced
#include <new>
#include <stdlib.h>
#include <string.h>

#ifdef REPLACED
void *operator new(size_t size) { return malloc(size); }
void operator delete(void *block) noexcept { free(block); }
#endif

struct Plain {
  long value;
};
struct Counted : Plain {
  ~Counted() { value = 0; }
};
struct Virtual : Plain {
  virtual ~Virtual() {}
};
struct alignas(64) Aligned : Counted {};

struct OverMalloc : Counted {
  static void *operator new(size_t size) { return malloc(size); }
  static void *operator new[](size_t size) { return malloc(size); }
  static void operator delete(void *block) { free(block); }
  static void operator delete[](void *block) { free(block); }
};

struct Pooled : Counted {
  static inline long pool[64];
  static void *operator new(size_t) { return pool + 8; }
  static void *operator new[](size_t) { return pool + 16; }
  static void operator delete(void *) {}
  static void operator delete[](void *) {}
};

static const char *maker, *releaser;
static bool is(const char *given, const char *name) { return strcmp(given, name) == 0; }

template <class T> static void pair() {
  T *volatile object = is(maker, "new")     ? new T
                       : is(maker, "new[]") ? new T[3]
                                            : ::new (aligned_alloc(alignof(T), sizeof(T))) T;
  if (is(releaser, "delete"))
    delete object;
  else if (is(releaser, "delete[]"))
    delete[] object;
  else if (is(releaser, "free"))
    free(object);
  else
    free(realloc(object, 500));
}

int main(int, char **arguments) {
  maker = arguments[2];
  releaser = arguments[3];
  const struct {
    const char *name;
    void (*run)();
  } types[] = {{"Plain", pair<Plain>},           {"Counted", pair<Counted>},
               {"Virtual", pair<Virtual>},       {"Aligned", pair<Aligned>},
               {"OverMalloc", pair<OverMalloc>}, {"Pooled", pair<Pooled>}};
  for (const auto &type : types)
    if (is(arguments[1], type.name))
      type.run();
}
