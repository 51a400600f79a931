#include "runtime/finding/ancestors.h"

#include "runtime/finding/log.h"
#include "runtime/platform/linux/system_call.h"
#include "runtime/protocol/gate.h"

#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace heapwarden {

void forEachAncestor(FunctionRef<bool(long, std::string_view)> visit) {
  constexpr int mostAncestors = 256;
  long process = systemCall(SYS_getppid);
  for (int depth = 0; process > 0 && depth < mostAncestors; ++depth) {
    char path[48];
    char status[128] = {};
    snprintf(path, sizeof path, "/proc/%ld/stat", process);
    File(path).read(status, sizeof status - 1);
    // The line starts "PID (NAME) STATE PARENT".
    const char *beforeName = strchr(status, '(');
    const char *afterName = strrchr(status, ')');
    if (!beforeName || !afterName || strlen(afterName) <= 4 || !visit(process, beforeName + 1))
      return;
    process = strtol(afterName + 4, nullptr, 10);
  }
}

void logAncestors() {
  forEachAncestor([](long process, std::string_view name) {
    if (name.starts_with(protocol::gateNamePrefix))
      return false;
    char path[48];
    constinit static char arguments[16384] = {};
    snprintf(path, sizeof path, "/proc/%ld/cmdline", process);
    if (const long size = File(path).read(arguments, sizeof arguments); size > 0) {
      LogRecord record(RecordType::Ancestor);
      record.add(Field::Command, std::string_view(arguments, size - 1));
      record.commit();
    }
    return true;
  });
}

} // namespace heapwarden
