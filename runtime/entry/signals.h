// The runtime handles the signals that it must see, and keeps the program's own actions for them.
#pragma once

namespace heapwarden {

void takeOverSignals();

} // namespace heapwarden
