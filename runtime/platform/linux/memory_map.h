// What is mapped in this process.
#pragma once

#include "runtime/base/function_ref.h"
#include "runtime/platform/processor.h"

#include <string_view>

namespace heapwarden {

struct Mapping {
  Range pages;
  bool readable = false;
  bool writable = false;
  bool executable = false;
  bool shared = false;
  /// A file's path, a name such as "[stack]", or nothing.
  std::string_view name;
};

/// A reservation of the runtime's that is too vast to be asked about page by page.
inline constinit Range neverProbed;

/// In address order. Without /proc, or a descriptor to read it by, it asks the kernel range by
/// range, and calls everything that it can read writable and private.
void forEachMapping(FunctionRef<void(const Mapping &)> visit);

} // namespace heapwarden
