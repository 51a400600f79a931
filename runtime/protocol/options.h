// HEAPWARDEN_OPTIONS, as declared in options.def, and those of the sanitizers' that mean the same.
#pragma once

#include "runtime/base/function_ref.h"

#include <climits>
#include <cstdint>
#include <string_view>

namespace heapwarden::protocol {

struct Options {
#define HEAPWARDEN_NUMBER(member, name, initial, maximum, help) uint32_t member = initial;
#define HEAPWARDEN_TEXT(member, name, help) char member[PATH_MAX] = {};
#include "runtime/protocol/options.def"

  // Only the sanitizers' options set these.
  uint32_t leaksAtExit = 1;
  uint32_t reportsMismatches = 1;
  uint32_t reportsWrongTypes = 1;
  static constexpr uint32_t unset = 2;
  uint32_t checksReturns = unset;
  char lsanSuppressions[PATH_MAX] = {};
};

struct OptionError {
  /// Null if all is well.
  const char *problem = nullptr;
  std::string_view setting;
};

/// Reads `name=value:name=value`. Names may have any letter case, and blanks around them.
OptionError parseOptions(std::string_view text, Options &into);

enum class Sanitizer : bool { Address, Leak };

/// Reads ASAN_OPTIONS or LSAN_OPTIONS, as docs/options.md describes. `ignore` is given the name of
/// each setting that has no meaning here.
OptionError parseSanitizerOptions(std::string_view text, Sanitizer sanitizer, Options &into,
                                  FunctionRef<void(std::string_view)> ignore);

/// Stands before the list of their names.
inline constexpr const char *ignoredOptionsNote = "these sanitizer options have no meaning here: ";

struct VariableError : OptionError {
  const char *variable = nullptr;
};

/// Reads the sanitizers' variables and then HEAPWARDEN_OPTIONS. A later setting overrides.
VariableError parseEnvironment(char *const *environment, Options &into,
                               FunctionRef<void(std::string_view)> ignore);

} // namespace heapwarden::protocol
