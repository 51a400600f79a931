#include "runtime/finding/gate_link.h"

#include "runtime/base/environment.h"
#include "runtime/finding/ancestors.h"
#include "runtime/platform/text.h"
#include "runtime/protocol/gate.h"

#include <climits>
#include <cstdio>
#include <cstdlib>
#include <sys/auxv.h>

namespace heapwarden {
namespace {

constinit char folder[PATH_MAX] = {};
constinit uint32_t gateKey = 0;

/// Returns the gate's pid, or 0. The gate adopts orphans, so it stays an ancestor.
long findAmongAncestors() {
  long gate = 0;
  forEachAncestor([&](long process, std::string_view name) {
    if (!name.starts_with(protocol::gateNamePrefix))
      return true;
    gate = process;
    gateKey = strtoul(&name[protocol::gateNamePrefix.size()], nullptr, 16);
    char path[48];
    snprintf(path, sizeof path, "/proc/%ld/fd/%d", process, protocol::gateDescriptor);
    if (const long length = readLink(path, folder, sizeof folder - 1); length > 0)
      folder[length] = '\0';
    return false;
  });
  return gate;
}

void findInLimit() {
  rlimit limit{};
  systemCall(SYS_getrlimit, protocol::gateLimit, &limit);
  if (const uint64_t key = limit.rlim_cur - protocol::gateLimitMark; key <= UINT32_MAX)
    gateKey = key;
}

/// Returns a descriptor, or a negated errno value.
long createInFolder() {
  constinit static char path[PATH_MAX + 64] = {};
  long file = -EEXIST;
  for (int attempt = 0; file == -EEXIST; ++attempt) {
    snprintf(path, sizeof path, "%s/%d-%d.records", folder, processId(), attempt);
    file = systemCall(SYS_openat, AT_FDCWD, path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
  }
  if (file < 0)
    return file;
  // The gate must be able to read it whatever the program's umask.
  systemCall(SYS_fchmod, file, 0644);
  snprintf(path, sizeof path, "%s/%s", folder, protocol::tallyFile);
  writeAll(File(path, O_WRONLY | O_APPEND).descriptor, ".");
  return file;
}

/// For another user's process, or one that has another view of the file system.
long receiveFromGate() {
  const File socket(File::Opened{systemCall(SYS_socket, AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)});
  const sockaddr_un address = protocol::gateAddress(gateKey);
  if (systemCall(SYS_connect, socket.descriptor, &address, sizeof address) != 0)
    return -ECONNREFUSED;
  protocol::FileMessage message;
  while (systemCall(SYS_recvmsg, socket.descriptor, &message.header, MSG_CMSG_CLOEXEC) == -EINTR) {
  }
  return message.control().cmsg_type == SCM_RIGHTS ? message.descriptor() : -EPERM;
}

long createOrReceive() {
  // Whoever starts a set-user-ID program must not choose where it writes.
  if (getauxval(AT_SECURE))
    return -EPERM;
  const long file = *folder ? createInFolder() : -ENOENT;
  return file < 0 && gateKey ? receiveFromGate() : file;
}

void signalGate(long gate) {
  siginfo_t info{};
  info.si_signo = protocol::unrecordedSignal;
  info.si_code = SI_QUEUE;
  info.si_pid = processId();
  info.si_int = static_cast<int>(gateKey);
  systemCall(SYS_rt_sigqueueinfo, gate, info.si_signo, &info);
}

} // namespace

bool findGate(char *const *environment) {
  const char *named = variableIn(environment, protocol::gateVariable);
  if (!named || !*named || getauxval(AT_SECURE)) {
    if (!findAmongAncestors())
      findInLimit();
    return gateKey != 0;
  }
  snprintf(folder, sizeof folder, "%s", named);
  if (const char *key = variableIn(environment, protocol::gateKeyVariable))
    gateKey = strtoul(key, nullptr, 16);
  return true;
}

const char *gateFolder() { return folder; }

File createRecordsFile() {
  long file = createOrReceive();
  if (const long gate = file < 0 ? findAmongAncestors() : 0; gate && (file = createOrReceive()) < 0)
    signalGate(gate);
  return File(File::Opened{file});
}

} // namespace heapwarden
