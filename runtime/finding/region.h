// Saying where an address lies.
#pragma once

#include "runtime/finding/finding.h"

namespace heapwarden {

struct Region {
  protocol::Region kind = protocol::Region::Unmapped;
  /// For a stack, its thread's id.
  int thread = 0;
  Module *module = nullptr;
};

Region regionOf(Address address);

/// Says in a finding where an address lies that is in no block.
void addRegion(Finding &finding, Address address);

} // namespace heapwarden
