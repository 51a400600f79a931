// The runtime's handler stands in front of each of the program's, and of the default action of the
// signals that it must see.
#pragma once

namespace heapwarden {

void takeOverSignals();

} // namespace heapwarden
