// What a build leaves unchecked, and how the user is told.
#pragma once

#include "tool/driver/command/invocation.h"
#include "tool/driver/process/messages.h"

#include "llvm/ADT/StringExtras.h"

namespace heapwarden::driver {

class Shortfalls {
public:
  explicit Shortfalls(const WrapperOptions &options) : options(options) {}

  /// A known limit that the source or the command runs into. It is shown under --verbose.
  void addLimit(const llvm::Twine &message) { entries.push_back({message.str(), options.verbose}); }
  /// A fault of the tools, or a loss of checks that the user would not expect. It is always shown.
  void addFault(const llvm::Twine &message) { entries.push_back({message.str(), true}); }

  bool refuseBuild() const { return options.strict && !entries.empty(); }

  /// Returns the status of the build.
  int report() const {
    for (const Entry &entry : entries) {
      if (options.strict)
        fail(entry.message + " [--strict]");
      else if (entry.isShown)
        say("note: " + entry.message);
    }
    return refuseBuild() ? refusedStatus : 0;
  }

private:
  struct Entry {
    std::string message;
    bool isShown;
  };

  const WrapperOptions &options;
  std::vector<Entry> entries;
};

/// The line of a compiler's output that best tells why it failed.
inline llvm::StringRef firstError(llvm::StringRef diagnostics) {
  for (const llvm::StringRef line : llvm::split(diagnostics, '\n'))
    if (line.contains("error") || line.contains("undefined reference"))
      return line;
  return diagnostics.split('\n').first;
}

} // namespace heapwarden::driver
