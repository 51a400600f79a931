// The executable and the libraries that stacks pass through. An entry outlives its library.
#pragma once

#include "runtime/base/function_ref.h"
#include "runtime/platform/processor.h"

#include <atomic>
#include <elf.h>
#include <optional>
#include <span>

namespace heapwarden {

struct Module {
  uint32_t id = 0;
  const char *path = "";
  std::span<const uint8_t> buildId;
  /// What the loader added to its link-time addresses.
  Address bias = 0;
  Range pages;
  Range writable;
  Address linkMap = 0;
  /// Valid until it is unloaded.
  std::span<const Elf64_Phdr> segments;
  /// The stacks with ids in [firstStack, endStack) were taken while it was loaded.
  uint32_t firstStack = 0;
  uint32_t endStack = UINT32_MAX;
  bool isExecutable = false;
  /// Whether it holds a copy of the C++ library, once that has been asked.
  std::optional<bool> hasCxxLibrary;
  /// Which log its record was last written to.
  uint32_t loggedIn = 0;
  Module *next = nullptr;
  std::atomic<Module *> nextLoaded = nullptr;
};

/// The loaded module that holds `address`, or null. Call with Lock::Stacks.
Module *enrolModuleAt(Address address, uint32_t nextStackId);

/// Call with Lock::Stacks.
void markUnloaded(Module &module, uint32_t nextStackId);

/// The module that held `address` when that stack was taken.
Module *moduleOfFrame(Address address, uint32_t stackId);

/// The loader frees a library's link_map when it unloads the library. This is the module that
/// such a block belongs to, if any.
Module *moduleOfLinkMap(Address block);

/// The globals of the loaded modules that stacks have passed through.
void forEachWritableSegment(FunctionRef<void(Range)> visit);

} // namespace heapwarden
