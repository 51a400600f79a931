// glibc keeps two signals for itself, and so lets no program block them or wait for them.
#pragma once

#include "runtime/platform/linux/signal_set.h"

namespace heapwarden {

constexpr int cancelSignal = 32;
/// glibc sends it to every thread for setuid, and the runtime to stop them.
constexpr int stopSignal = 33;
constexpr SignalSet reservedSignals = setOf(cancelSignal, stopSignal);

} // namespace heapwarden
