// An enumeration together with the words that stand for its values in records and reports.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#define HEAPWARDEN_ENUMERATOR(name, word) name,
#define HEAPWARDEN_WORD(name, word) word,

/// `ROWS(ROW)` expands to `ROW(Enumerator, "word")` for each value.
#define HEAPWARDEN_VOCABULARY(Type, ROWS)                                                          \
  enum class Type : uint8_t { ROWS(HEAPWARDEN_ENUMERATOR) };                                       \
  inline constexpr const char *wordsOf##Type[] = {ROWS(HEAPWARDEN_WORD)};                          \
  constexpr std::span<const char *const> wordsOf(Type) { return wordsOf##Type; }

namespace heapwarden::protocol {

template <class T>
concept Vocabulary = requires(T value) { wordsOf(value); };

template <Vocabulary T> constexpr const char *wordFor(T value) {
  return wordsOf(value)[static_cast<size_t>(value)];
}

template <Vocabulary T> constexpr std::optional<T> parseWord(std::string_view word) {
  for (size_t index = 0; index < wordsOf(T{}).size(); ++index)
    if (word == wordsOf(T{})[index])
      return static_cast<T>(index);
  return std::nullopt;
}

} // namespace heapwarden::protocol
