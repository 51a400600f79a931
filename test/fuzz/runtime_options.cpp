#include "runtime/protocol/options.h"

#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  heapwarden::protocol::Options options;
  heapwarden::protocol::parseOptions({reinterpret_cast<const char *>(data), size}, options);
  if (options.exitCode > 255 || options.leaks > 1 || options.tool[sizeof options.tool - 1])
    abort();
  return 0;
}
