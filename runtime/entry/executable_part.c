#include "runtime/include/heapwarden/program_functions.h"

const struct __heapwarden_program_functions __heapwarden_functions_of_executable =
    HEAPWARDEN_PROGRAM_FUNCTIONS;
const struct __heapwarden_program_hooks __heapwarden_hooks_of_executable = HEAPWARDEN_PROGRAM_HOOKS;
