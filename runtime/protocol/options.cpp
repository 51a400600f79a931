#include "runtime/protocol/options.h"

#include "runtime/base/environment.h"
#include "runtime/base/split.h"

#include <algorithm>
#include <charconv>
#include <optional>
#include <utility>

namespace heapwarden::protocol {
namespace {

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  text.remove_suffix(text.size() - (text.find_last_not_of(blanks) + 1));
  return text;
}

bool isNamed(std::string_view given, std::string_view name) {
  const auto lowered = [](char letter) {
    return letter >= 'A' && letter <= 'Z' ? letter + 32 : letter;
  };
  return std::ranges::equal(given, name, {}, lowered);
}

const char *setNumber(std::string_view value, uint32_t maximum, uint32_t &member) {
  uint32_t number = 0;
  const auto [end, error] = std::from_chars(value.begin(), value.end(), number);
  if (error == std::errc::invalid_argument || end != value.end())
    return "the value is not a whole number";
  if (error != std::errc{} || number > maximum)
    return "the value is too large";
  member = number;
  return nullptr;
}

const char *setText(std::string_view value, char (&member)[PATH_MAX]) {
  if (value.size() >= sizeof member)
    return "the value is too long";
  *std::copy(value.begin(), value.end(), member) = '\0';
  return nullptr;
}

const char *set(std::string_view given, std::string_view value, Options &into) {
#define HEAPWARDEN_NUMBER(member, name, initial, maximum, help)                                    \
  if (isNamed(given, name))                                                                        \
    return setNumber(value, maximum, into.member);
#define HEAPWARDEN_TEXT(member, name, help)                                                        \
  if (isNamed(given, name))                                                                        \
    return setText(value, into.member);
#include "runtime/protocol/options.def"
  return "there is no such option (see heapwarden --help)";
}

struct SanitizerFlag {
  std::string_view name;
  uint32_t Options::*member;
};

constexpr SanitizerFlag sanitizerFlags[] = {
    {"detect_leaks", &Options::leaks},
    {"leak_check_at_exit", &Options::leaksAtExit},
    {"halt_on_error", &Options::stopAtFirst},
    {"detect_container_overflow", &Options::containers},
    {"detect_stack_use_after_return", &Options::checksReturns},
    {"alloc_dealloc_mismatch", &Options::reportsMismatches},
    {"new_delete_type_mismatch", &Options::reportsWrongTypes},
};

/// Flags that ask for what heapwarden does anyway, and with which value.
constexpr std::pair<std::string_view, bool> alreadySo[] = {
    {"abort_on_error", false},
    {"allocator_may_return_null", true},
    {"allow_user_segv_handler", true},
    {"check_initialization_order", false},
    {"detect_odr_violation", false},
    {"fast_unwind_on_malloc", false},
    {"handle_segv", true},
    {"strict_init_order", false},
    {"symbolize", true},
    {"verify_asan_link_order", false},
};

std::optional<bool> truthOf(std::string_view value) {
  if (value == "1" || value == "yes" || value == "true")
    return true;
  if (value == "0" || value == "no" || value == "false")
    return false;
  return {};
}

const char *setAsSanitizer(std::string_view name, std::string_view value, Sanitizer sanitizer,
                           Options &into, FunctionRef<void(std::string_view)> ignore) {
  if (name == "exitcode")
    return set(name, value, into);
  // AddressSanitizer's own suppressions are of other kinds.
  if (name == "suppressions" && sanitizer == Sanitizer::Leak)
    return setText(value, into.lsanSuppressions);
  const std::optional<bool> truth = truthOf(value);
  // AddressSanitizer halts by default, so this alone makes it abort at the first error.
  if (name == "abort_on_error" && truth == true)
    name = "halt_on_error";
  if (const SanitizerFlag *flag = std::ranges::find(sanitizerFlags, name, &SanitizerFlag::name);
      flag != std::end(sanitizerFlags)) {
    if (!truth)
      return "the value is none of 0, 1, no, yes, false and true";
    into.*flag->member = *truth;
  } else if (!truth || !std::ranges::count(alreadySo, std::pair(name, *truth))) {
    ignore(name);
  }
  return nullptr;
}

} // namespace

OptionError parseOptions(std::string_view text, Options &into) {
  while (!text.empty()) {
    const std::string_view setting = trimmed(takeUntil(text, ':'));
    if (setting.empty())
      continue;
    std::string_view value = setting;
    const std::string_view name = takeUntil(value, '=');
    if (const char *problem = set(trimmed(name), trimmed(value), into))
      return {problem, setting};
  }
  return {};
}

OptionError parseSanitizerOptions(std::string_view text, Sanitizer sanitizer, Options &into,
                                  FunctionRef<void(std::string_view)> ignore) {
  const auto take = [&text](size_t count) {
    const std::string_view taken(text.data(), std::min(count, text.size()));
    text.remove_prefix(taken.size());
    return taken;
  };
  constexpr std::string_view separators = ":, \t\r\n";
  for (take(text.find_first_not_of(separators)); !text.empty();
       take(text.find_first_not_of(separators))) {
    const char *start = text.data();
    const std::string_view name = take(std::min(text.find('='), text.find_first_of(separators)));
    take(text.starts_with('='));
    const bool isQuoted = text.starts_with('"') || text.starts_with('\'');
    const char quote = isQuoted ? take(1).front() : '\0';
    const std::string_view value =
        isQuoted ? takeUntil(text, quote) : take(text.find_first_of(separators));
    if (const char *problem = setAsSanitizer(name, value, sanitizer, into, ignore))
      return {problem, {start, text.data()}};
  }
  return {};
}

VariableError parseEnvironment(char *const *environment, Options &into,
                               FunctionRef<void(std::string_view)> ignore) {
  const auto valueOf = [environment](const char *variable) {
    const char *value = variableIn(environment, variable);
    return value ? value : "";
  };
  for (const auto &[variable, sanitizer] :
       {std::pair("ASAN_OPTIONS", Sanitizer::Address), {"LSAN_OPTIONS", Sanitizer::Leak}})
    if (const OptionError error = parseSanitizerOptions(valueOf(variable), sanitizer, into, ignore);
        error.problem)
      return {error, variable};
  const char *variable = "HEAPWARDEN_OPTIONS";
  return {parseOptions(valueOf(variable), into), variable};
}

} // namespace heapwarden::protocol
