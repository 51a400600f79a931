#include "runtime/finding/gate_link.h"

#include "runtime/base/environment.h"
#include "runtime/platform/linux/system_call.h"

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <sys/auxv.h>

namespace heapwarden {
namespace {

constexpr int gateDescriptor = 200;
constexpr int mostAncestors = 64;

/// For a process whose environment was cleared. The gate adopts orphans, so it stays an ancestor.
bool findAmongAncestors(char (&folder)[PATH_MAX]) {
  long process = systemCall(SYS_getppid);
  for (int depth = 0; process > 0 && depth < mostAncestors; ++depth) {
    char path[48];
    char status[128] = {};
    snprintf(path, sizeof path, "/proc/%ld/stat", process);
    File(path).read(status, sizeof status - 1);
    if (strstr(status, " (heapwarden-gate) ")) {
      snprintf(path, sizeof path, "/proc/%ld/fd/%d", process, gateDescriptor);
      return systemCall(SYS_readlink, path, folder, sizeof folder - 1) > 0;
    }
    // The line starts "PID (NAME) STATE PARENT".
    const char *afterName = strrchr(status, ')');
    process = afterName && strlen(afterName) > 4 ? strtol(afterName + 4, nullptr, 10) : 0;
  }
  return false;
}

} // namespace

bool findGate(char *const *environment, char (&folder)[PATH_MAX]) {
  // Whoever starts a set-user-ID program must not choose where it writes.
  if (getauxval(AT_SECURE))
    return false;
  const char *named = variableIn(environment, "HEAPWARDEN_GATE");
  if (!named)
    return findAmongAncestors(folder);
  snprintf(folder, sizeof folder, "%s", named);
  return *named != '\0';
}

} // namespace heapwarden
