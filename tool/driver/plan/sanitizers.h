// The sanitizers that the user's own command names.
#pragma once

#include "tool/driver/command/compiler_command.h"
#include "tool/driver/process/compiler.h"

#include <set>

namespace heapwarden::driver {

/// What the user asked of AddressSanitizer and LeakSanitizer, whose part the runtime takes.
struct SanitizerRequest {
  bool address = false;
  /// -fno-sanitize=address or =all has the last word, which is how a project exempts a file.
  bool refusesAddress = false;
  bool leak = false;
  /// Options that tune the instrumentation, as Clang's front end takes them.
  Words clangTuning;
};

/// The names in -fsanitize= that no later -fno-sanitize= takes back.
std::set<std::string> enabledSanitizers(const CompilerCommand &command);

/// Removes all that would link the library of ASan or LSan. Other sanitizers stay.
SanitizerRequest takeOverSanitizers(const Compiler &compiler, CompilerCommand &command);

/// Without ASan, Clang links libFuzzer with its own memcmp, strcmp and the like, which would take
/// the place of the checked ones. This links libFuzzer alone; the runtime tells it of comparisons.
void leaveComparisonsToRuntime(const Compiler &compiler, CompilerCommand &command);

} // namespace heapwarden::driver
