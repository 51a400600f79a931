#include "tool/gate/commands.h"
namespace heapwarden {
int fixCommand(llvm::ArrayRef<const char *>) { return 125; }
} // namespace heapwarden
