// Fixed data, a bounded cache, a buffer that comes and goes, and a cache that is never emptied.
#include <cstdlib>
#include <deque>
#include <map>
#include <memory>
#include <string>
#include <vector>

struct Visitor {
  long seen[32];
};
struct Registry {
  std::map<long, std::unique_ptr<Visitor>> visitors;
};
Registry *registry;
char *volatile scratch;
volatile unsigned work;

__attribute__((noinline)) void remember(long id) {
  registry->visitors[id].reset(new Visitor()); // Never erased.
}

int main(int count, char **) {
  const bool isMended = count > 1;
  registry = new Registry;
  std::vector<std::string> dictionary(2000, std::string(2000, 'd'));
  std::deque<std::vector<char>> recent;
  for (long id = 0; id < 8000; ++id) {
    recent.emplace_back(3000);
    if (recent.size() > 500)
      recent.pop_front();
    remember(isMended ? id % 100 : id);
    if (id == 1000) {
      scratch = new char[20 << 20];
      delete[] scratch;
    }
    for (int step = 0; step < 10000; ++step)
      work = work + 1;
  }
  delete registry;
}
