#include "runtime/platform/linux/epoll_data.h"

#include "runtime/platform/linux/folder.h"
#include "runtime/platform/text.h"

#include <cstdio>
#include <cstring>

namespace heapwarden {

void forEachEpollDatum(FunctionRef<void(Address)> visit) {
  forEachNumberIn("/proc/thread-self/fd", [&](int descriptor) {
    char path[64];
    char target[32] = {};
    snprintf(path, sizeof path, "/proc/thread-self/fd/%d", descriptor);
    readLink(path, target, sizeof target - 1);
    if (strcmp(target, "anon_inode:[eventpoll]") != 0)
      return;
    // Each line is "tfd: N events: HEX data: HEX ..."; see proc(5).
    constexpr std::string_view field = " data:";
    Text text;
    snprintf(path, sizeof path, "/proc/thread-self/fdinfo/%d", descriptor);
    text.appendFile(path);
    for (const char *at = text.terminated(); (at = strstr(at, field.begin()));)
      visit(strtoul(at += field.size(), nullptr, 16));
  });
}

} // namespace heapwarden
