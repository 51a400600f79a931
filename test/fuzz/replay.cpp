// Stands in for libFuzzer's main under any compiler: gives each file to the target once.
#include <cstdio>
#include <fstream>
#include <iterator>
#include <span>
#include <vector>

extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size);

int main(int argc, char **argv) {
  for (const char *path : std::span(argv + 1, argc - 1)) {
    std::ifstream file(path, std::ios::binary);
    const std::vector<char> input(std::istreambuf_iterator<char>(file), {});
    if (input.empty() || LLVMFuzzerTestOneInput(input.data(), input.size()) != 0) {
      std::fprintf(stderr, "%s is missing, empty or rejected\n", path);
      return 1;
    }
  }
  return 0;
}
