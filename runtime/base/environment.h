#pragma once

#include <string_view>

namespace heapwarden {

/// getenv for the time before the C library has set `environ`.
inline const char *variableIn(char *const *environment, std::string_view name) {
  for (; environment && *environment; ++environment)
    if (const std::string_view entry = *environment;
        entry.starts_with(name) && entry.data()[name.size()] == '=')
      return *environment + name.size() + 1;
  return nullptr;
}

} // namespace heapwarden
