// The input is one byte of pc, then an .eh_frame_hdr with the .eh_frame that it points into.
#include "runtime/stack/frame_rules.h"

#include <cstdlib>

using namespace heapwarden;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (size < 2)
    return 0;
  const Range bytes{addressOf(data + 1), addressOf(data + size)};
  const Address pc = bytes.begin + data[0];
  const std::optional<FrameRules> rules = findFrameRules({bytes.begin, bytes}, pc);
  if (rules && rules->cfa.kind == RegisterRule::FromRegister && rules->cfa.base >= RegisterCount)
    abort();
  return 0;
}
