#include "runtime/protocol/options.h"

#include "runtime/base/split.h"

#include <algorithm>
#include <charconv>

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

} // namespace heapwarden::protocol
