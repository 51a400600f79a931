#include "tool/gate/commands.h"

namespace heapwarden {

int runCommand(llvm::ArrayRef<const char *>) { return 125; }
int reportCommand(llvm::ArrayRef<const char *>) { return 125; }
int fixCommand(llvm::ArrayRef<const char *>) { return 125; }
int explainCommand(llvm::ArrayRef<const char *>) { return 125; }

} // namespace heapwarden
