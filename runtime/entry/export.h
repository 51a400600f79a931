#pragma once

/// A C function that programs call. It is weak, so that in a static link a program's own
/// definition takes precedence, as it does over the shared runtime's.
#define HEAPWARDEN_EXPORT extern "C" [[gnu::visibility("default"), gnu::weak]]
