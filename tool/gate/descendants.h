// The gate's own descendants, as /proc shows them.
#pragma once

#include <string>
#include <sys/types.h>
#include <vector>

namespace heapwarden::gate {

bool isDescendant(pid_t process);

struct RunningProcess {
  pid_t pid;
  std::vector<std::string> command;
};

/// Every descendant that runs is one of these, or lies below one: the gate adopts orphans.
std::vector<RunningProcess> runningChildren();

} // namespace heapwarden::gate
