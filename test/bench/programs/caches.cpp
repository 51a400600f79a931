// Two threads, each with a least-recently-used cache of values from 16 bytes to 32 KiB.
#include <cstdio>
#include <future>
#include <list>
#include <random>
#include <string>
#include <unordered_map>

static size_t serve(unsigned seed) {
  using Entries = std::list<std::pair<std::string, std::string>>;
  std::minstd_rand random(seed);
  Entries entries;
  std::unordered_map<std::string, Entries::iterator> index;
  size_t served = 0;
  for (int request = 0; request < 600'000; ++request) {
    const std::string key = "/api/resources/number/" + std::to_string(random() % 12'000);
    if (const auto found = index.find(key); found != index.end()) {
      entries.splice(entries.begin(), entries, found->second);
    } else {
      const size_t scale = size_t{16} << random() % 11;
      entries.emplace_front(key, std::string(scale + random() % scale, 'v'));
      index[key] = entries.begin();
    }
    served += entries.front().second.size();
    if (entries.size() > 3000) {
      index.erase(entries.back().first);
      entries.pop_back();
    }
  }
  return served;
}

int main() {
  auto other = std::async(std::launch::async, serve, 2);
  const size_t served = serve(1);
  std::printf("%zu\n", served + other.get());
}
