#pragma once

#include <string_view>

namespace heapwarden {

/// Runs a command on `input` and returns its exit status, or -1. The program notices nothing: it
/// gets no SIGCHLD, its `wait` finds no new child, and none of its descriptors is used.
int runQuietly(const char *const *arguments, const char *const *environment,
               std::string_view input);

} // namespace heapwarden
