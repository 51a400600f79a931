// RUN: %fresh && heapwarden g++ -g -w %s -o program
// DEFINE: %{with} = heapwarden run --suppressions /dev/stdin -- ./program

// By function, file, module and type; a suppressed block covers what it owns.
// RUN: echo 'leak:cache::fill' | %{with} list
// RUN: echo 'leak:suppressions.cpp' | %{with} list
// RUN: echo 'leak:/program$' | %{with} list
// RUN: echo 'leak:operator new' | %{with} list
// RUN: echo 'leak:type=^Head$' | %{with} list
// RUN: echo 'leak: function = ^cache::*(bool); file=.cpp' | %{with} list
// RUN: echo '*:module=program' | %{with} list mismatch

// Each of these misses, by one condition.
// RUN: echo 'overrun:cache::fill' | %status 23 %{with} list
// RUN: echo 'leak:^fill' | %status 23 %{with} list
// RUN: echo 'leak:file=cache::fill' | %status 23 %{with} list
// RUN: echo 'leak:function=cache::fill; type=Other' | %status 23 %{with} list
// RUN: echo 'leak:type=Item' | %status 23 %{with} list
// RUN: echo 'leak:program' | %status 23 %{with} list mismatch

// Blocks from the same place are not covered where another owner leaks them.
// RUN: echo 'leak:type=^Head$' | %status 23 %{with} list other 2>&1 | FileCheck %s --check-prefix=OTHER
// OTHER: 'new OtherHead' are leaked [leak]
// OTHER: 8 bytes in 1 block made by 'new Item' are leaked indirectly

// Any member covers its cycle, and a release covers the leaks that it causes.
// RUN: echo 'leak:type=Ping' | %{with} cycle
// RUN: echo 'leak:type=Pong' | %{with} cycle
// RUN: %status 23 %{with} mismatch < /dev/null 2>&1 | grep '(1 mismatched-dealloc); 8 bytes leaked'
// RUN: echo 'mismatched-dealloc:main' | %{with} mismatch

// Uses are counted, in a file as an editor saves it.
// RUN: printf '\357\273\277# old\r\n\r\n  Leak:type=Head$ \t\r\nleak:libabsent.so' > saved.supp
// RUN: heapwarden run --suppressions saved.supp -- sh -c './program list other; ./program list' 2>&1 | FileCheck %s --check-prefix=USES
// USES: saved.supp:3: suppression 'Leak:type=Head$' matched 2 findings
// USES: saved.supp:4: suppression 'leak:libabsent.so' is unused
// USES: no findings; 2 suppressed; 2 processes checked

// A directly started program takes its file from the environment, and so does the gate.
// RUN: %status 23 ./program list
// RUN: env HEAPWARDEN_OPTIONS=suppressions=saved.supp ./program list
// RUN: env HEAPWARDEN_OPTIONS=suppressions=saved.supp ./program list chdir
// RUN: cp saved.supp 'a b.supp'
// RUN: env LSAN_OPTIONS="verbosity=0,suppressions='a b.supp' print_suppressions=0" ./program list
// RUN: env LSAN_OPTIONS=suppressions=saved.supp heapwarden run -- ./program list

// The program's own list holds when its report is judged again.
// RUN: heapwarden run --json own.json -- ./program own && heapwarden report own.json 2>&1 | grep '1 suppressed'

// RUN: printf '# fine\nleak:a\nrace:b\n' | %status 125 %{with} 2>&1 | FileCheck %s --check-prefix=KIND
// KIND: error: /dev/stdin:3: 'race' is no kind of finding
// RUN: for line in libfoo.so leak: leak:type= leak:tpye=Head 'leak:a;'; do echo $line | %status 125 %{with} || exit 1; done
#include <cstring>
#include <unistd.h>

struct Item {
  long value;
};
struct Head {
  Item *item;
};
struct OtherHead {
  Item *item;
};
struct Pong;
struct Ping {
  Pong *next;
};
struct Pong {
  Ping *next;
};
struct Owner {
  Item *item = new Item;
  ~Owner() { delete item; }
};

extern "C" const char *__lsan_default_suppressions() { return "leak:ownLeak\n"; }

void ownLeak() { new Item; }

namespace cache {
void fill(bool other) {
  Item *item = new Item;
  if (other)
    new OtherHead{item};
  else
    new Head{item};
}
} // namespace cache

void cycle() {
  Ping *ping = new Ping;
  ping->next = new Pong{ping};
}

int main(int argc, char **argv) {
  for (int i = 1; i < argc; ++i) {
    const auto is = [&](const char *word) { return std::strcmp(argv[i], word) == 0; };
    if (is("list") || is("other"))
      cache::fill(is("other"));
    if (is("cycle"))
      cycle();
    if (is("chdir") && chdir("/") != 0)
      return 1;
    if (is("own"))
      ownLeak();
    if (is("mismatch"))
      delete new Owner[2];
  }
}
