#pragma once

namespace heapwarden {

bool noOperatorIsReplaced();

} // namespace heapwarden
