// clang-format off
#include <cstdlib>
#include <new>

namespace library {
template <class T, class U = void> struct Box { T value; };
template <int A, int B> int *pick(int *p) { return p; }
typedef short Row[3];

template <class T> void *one() { return new T(); }
inline void *nested() { return ::new (std::nothrow) Box<Box<int, Box<char>>>{}; }
template <class T> struct Link { static void *make() { return new Link(); } };
template <class T, int N> struct Fixed { T items[N]; };
template <class T> Fixed(T) -> Fixed<T, 1>;
inline void *deduced() { return new Fixed{1L}; }
inline void *row() { return new Row; }
inline void *pointers(int n) { return new const long *[n](); }
inline void *bracketed() { return new (float[2]); }
inline void *block() { return std::malloc(5); }
inline int *placed(void *p) { return new (p) int(1); }
inline void drop(bool single, int *p) { single ? delete pick<1, 2>(p) : delete[] p, (void)0; }
} // namespace library
