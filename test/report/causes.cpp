// One bug is one finding, in the text, the summary and the page.
// RUN: %fresh && heapwarden g++ -w %s -o gcc && heapwarden clang++ -w -g %s -o clang
// RUN: for program in gcc clang; do %status 23 heapwarden run --html r.html -- ./$program 2>&1 | \
// RUN:   FileCheck %s --implicit-check-not=error: --implicit-check-not=cycle || exit 1; done
// RUN: grep -c '^<article' r.html | grep -x 7
#include <cstring>
#include <list>
#include <map>
#include <memory>
#include <vector>

void copy(const char *text) {
  char *buffer = new char[strlen(text) + 1];
  // CHECK: causes.cpp:[[@LINE+2]]: error: 'delete' releases an array
  // CHECK: note: this happened 3 times
  delete buffer;
}

struct Widget {
  struct Impl {
    Widget *owner;
  };
  std::unique_ptr<Impl> impl{new Impl{this}};
  char padding[5000];
};

struct Config {
  std::map<int, int> values{{1, 2}};
  char padding[4000];
};

struct Tree {
  Tree *parent, *child;
  char padding[1500];
};

struct Folder {
  std::shared_ptr<Folder> other;
  char padding[100];
};

struct Window {
  struct Shared {
    Window *owner;
  };
  std::shared_ptr<Shared> state = std::make_shared<Shared>(Shared{this});
  char padding[1000];
};

void lose() {
  // Back pointers own nothing.
  // CHECK: causes.cpp:[[@LINE+1]]: error: {{.*}} 'new Widget' are leaked [leak]
  new Widget;
  // CHECK: causes.cpp:[[@LINE+1]]: error: {{.*}} 'new Config' are leaked [leak]
  new Config;
  // CHECK: causes.cpp:[[@LINE+1]]: error: {{.*}} 'new Tree' are leaked [leak]
  Tree *root = new Tree{};
  root->child = new Tree{root};
  // CHECK: causes.cpp:[[@LINE+1]]: error: {{.*}} 'new Window' are leaked [leak]
  new Window;
  // CHECK: causes.cpp:[[@LINE+2]]: error: {{.*}} 'new std::list<std::vector<char>>' are leaked
  // CHECK: 500 bytes in 1 block made by a std::vector of 'char'
  (new std::list<std::vector<char>>)->emplace_back(500);

  // CHECK: causes.cpp:[[@LINE+2]]: error: {{.*}} 'new Folder' are leaked in an ownership cycle
  // CHECK: leaked in an ownership cycle
  std::shared_ptr<Folder> folder(new Folder);
  folder->other = folder;
}

int main() {
  copy("a");
  copy("bb");
  copy("ccc");
  lose();
  // CHECK: heapwarden: 7 findings (1 mismatched-dealloc, 6 leaks)
}
