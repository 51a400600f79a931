// For conditions inside an expression, where [[likely]] does not reach.
#pragma once

namespace heapwarden {

[[gnu::always_inline]] constexpr bool usually(bool condition) {
  return __builtin_expect(condition, true);
}

} // namespace heapwarden
