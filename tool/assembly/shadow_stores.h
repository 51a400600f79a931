// A function with checked locals begins by writing their shadow, four bytes at a time. A frame with
// many inlined temporaries takes dozens of such stores. This makes one of every four.
#pragma once

#include "tool/assembly/listing.h"

namespace heapwarden::assembly {

/// Returns the constants that the new stores need, as lines to go after the listing.
std::string widenShadowStores(Listing &listing);

} // namespace heapwarden::assembly
