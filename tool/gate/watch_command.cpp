#include "tool/gate/watch_command.h"

#include "tool/support/plain_text.h"

#include "llvm/ADT/StringExtras.h"

#include <cstdlib>

using namespace heapwarden::report;

namespace heapwarden::gate {

void setWatchCommands(std::vector<Finding> &findings, llvm::ArrayRef<llvm::StringRef> command) {
  std::string options;
  for (llvm::StringRef option : llvm::split(std::getenv("HEAPWARDEN_OPTIONS"), ':'))
    if (!option.empty() && !option.starts_with("watch="))
      options += option.str() + ":";
  for (Finding &finding : findings)
    if (const Facts::Number watch = finding.facts.watch) {
      const std::string value = options + "watch=" + std::to_string(*watch);
      finding.watchCommand =
          intern("HEAPWARDEN_OPTIONS=" + shellCommand({value}) + " " + shellCommand(command));
    }
}

} // namespace heapwarden::gate
