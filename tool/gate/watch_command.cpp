#include "tool/gate/watch_command.h"

#include "tool/support/plain_text.h"

#include <cstdlib>

using namespace heapwarden::report;

namespace heapwarden::gate {

void setWatchCommands(std::vector<Finding> &findings, llvm::ArrayRef<llvm::StringRef> command) {
  // Of two settings of one option, the later counts.
  std::string options = llvm::StringRef(std::getenv("HEAPWARDEN_OPTIONS")).str();
  if (!options.empty())
    options += ':';
  for (Finding &finding : findings)
    if (const Facts::Number watch = finding.facts.watch) {
      const std::string value = options + "watch=" + std::to_string(*watch);
      finding.watchCommand =
          intern("HEAPWARDEN_OPTIONS=" + shellCommand({value}) + " " + shellCommand(command));
    }
}

} // namespace heapwarden::gate
