#pragma once

#include <cstdint>

namespace heapwarden::driver {

/// How much a build checks.
enum class Mode : std::uint8_t {
  Light,   ///< releases, leaks and guard bytes
  Default, ///< also every access
  Bounds   ///< also indexes that leave their object for other valid memory
};

} // namespace heapwarden::driver
