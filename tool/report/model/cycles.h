// Tells blocks that own each other from parts that only point back to their owner.
#pragma once

#include "tool/report/model/finding.h"

namespace heapwarden::report {

/// The leak scan sees any ring of pointers as a cycle. It is one of ownership only if a
/// `std::shared_ptr` holds its outermost object. Any other ring, as in a pimpl, a `std::map` or a
/// tree with parents, becomes a plain leak of that object, which owns the other members.
void resolveBackPointers(std::vector<Finding> &findings);

} // namespace heapwarden::report
