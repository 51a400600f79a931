#include "runtime/platform/linux/debugger.h"

#include "runtime/platform/text.h"

#include <cstdlib>
#include <cstring>

namespace heapwarden {

bool isUnderDebugger() {
  constexpr std::string_view label = "\nTracerPid:";
  Text status;
  status.appendFile("/proc/self/status");
  const char *line = strstr(status.terminated(), label.data());
  const long tracer = line ? strtol(line + label.size(), nullptr, 10) : 0;
  if (!tracer)
    return false;
  Text path;
  path.format("/proc/%ld/comm", tracer);
  Text name;
  name.appendFile(path.terminated());
  return strstr(name.terminated(), "gdb") || strstr(name.terminated(), "lldb");
}

} // namespace heapwarden
