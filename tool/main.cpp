#include "tool/cli/commands.h"
#include "tool/driver/commands.h"

#include "llvm/ADT/StringSwitch.h"

int main(int argc, const char **argv) {
  using namespace heapwarden;
  using Command = int (*)(llvm::ArrayRef<const char *>);
  const llvm::ArrayRef<const char *> args(argv + 1, argv + argc);
  const Command command = llvm::StringSwitch<Command>(args.empty() ? "" : args.front())
                              .Case("run", cli::runCommand)
                              .Case("report", cli::reportCommand)
                              .Case("fix", cli::fixCommand)
                              .Case("explain", cli::explainCommand)
                              .Case("rewrite", rewriteCommand)
                              .Case("--help", helpCommand)
                              .Case("-h", helpCommand)
                              .Case("--version", versionCommand)
                              .Default(nullptr);
  return command ? command(args.drop_front()) : wrapCommand(args);
}
