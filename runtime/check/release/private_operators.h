// A library may call operators new and delete that are not the process's: those of its own copy of
// the C++ library, or, under RTLD_DEEPBIND, of the shared one. They reach the runtime as malloc and
// free, and so must not be taken for a mismatch.
#pragma once

#include "runtime/event/event.h"

namespace heapwarden {

inline constinit bool hasDeepBoundLibrary = false;

/// Whether that may be why the families of the two events differ.
bool mayHavePassedPrivateOperator(const Event &origin, const Event &release);

} // namespace heapwarden
