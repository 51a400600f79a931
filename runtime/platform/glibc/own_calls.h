// Forced into the runtime's sources. A program may replace memset or snprintf, and runtime/calls
// checks them, but the runtime must reach neither: it fills poisoned memory, and holds locks. So
// its calls go to private names. The assembler renames them, which covers those that the compiler
// makes up.
#pragma once

#ifndef HEAPWARDEN_PUBLIC_NAMES
#define OWN_STRING_CALL(name) asm(".set " #name ", __heapwarden_own_" #name);
#define OWN_CALL(name, nameInArchive) OWN_STRING_CALL(name)
#include "runtime/platform/glibc/own_calls.def"

// From 2.38, glibc's headers use these names for strtol and strtoul.
asm(".set __isoc23_strtol, __heapwarden_own_strtol\n"
    ".set __isoc23_strtoul, __heapwarden_own_strtoul");
#endif
