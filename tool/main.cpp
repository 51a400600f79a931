#include "tool/cli/commands.h"

#include "llvm/ADT/StringSwitch.h"

int main(int argc, const char **argv) {
  using namespace heapwarden::cli;
  using Command = int (*)(llvm::ArrayRef<const char *>);
  const llvm::ArrayRef<const char *> args(argv + 1, argv + argc);
  const Command command = llvm::StringSwitch<Command>(args.empty() ? "" : args.front())
                              .Case("run", runCommand)
                              .Case("report", reportCommand)
                              .Case("fix", fixCommand)
                              .Case("explain", explainCommand)
                              .Case("rewrite", rewriteCommand)
                              .Case("--help", helpCommand)
                              .Case("-h", helpCommand)
                              .Case("--version", versionCommand)
                              .Default(nullptr);
  return command ? command(args.drop_front()) : wrapCommand(args);
}
