#pragma once

namespace heapwarden {

/// Points glibc's own symbol of this name at the function that the process uses, so that a lookup
/// which starts in glibc finds that one too.
void redirectGlibcSymbol(const char *name);

} // namespace heapwarden
