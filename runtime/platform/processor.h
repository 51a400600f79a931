// What is true of one processor only. Its folder has a header of this name, which gathers the rest.
#pragma once

#ifdef __x86_64__
#include "runtime/platform/x86_64/processor.h"
#else
#error "heapwarden has not been ported to this processor"
#endif
