// Type names, as GCC and Clang spell them.
#pragma once

#include <cstdint>
#include <string_view>

namespace heapwarden {

/// The type's own spelling within a hook's `type` argument.
std::string_view typeNameIn(std::string_view text);

/// A hash of a class's name without its scope and template arguments, which is all that the
/// compilers agree on. It is 0 for a class without a name.
uint32_t typeKeyOf(std::string_view name);

} // namespace heapwarden
