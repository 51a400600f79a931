#include "tool/gate/file_server.h"

#include "runtime/protocol/gate.h"
#include "tool/gate/descendants.h"
#include "tool/support/files.h"

#include "llvm/Support/Errno.h"

#include <unistd.h>

namespace heapwarden::gate {
namespace {

void sendFile(int client, int file) {
  protocol::FileMessage message;
  message.control() = {CMSG_LEN(sizeof file), SOL_SOCKET, SCM_RIGHTS};
  message.descriptor() = file;
  // If this fails, the empty file tells of the process.
  sendmsg(client, &message.header, MSG_NOSIGNAL);
}

} // namespace

llvm::Error FileServer::start(const RecordsFolder &folder) {
  const sockaddr_un address = protocol::gateAddress(folder.key());
  listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (listener < 0 ||
      bind(listener, reinterpret_cast<const sockaddr *>(&address), sizeof address) != 0 ||
      listen(listener, SOMAXCONN) != 0)
    return failure("cannot open its socket: " + llvm::sys::StrError());
  thread = std::thread([this, &folder] { serve(folder); });
  return llvm::Error::success();
}

void FileServer::serve(const RecordsFolder &folder) {
  for (int client = 0;
       (client = llvm::sys::RetryAfterSignal(-1, accept, listener, nullptr, nullptr)) >= 0;
       close(client)) {
    ucred peer = {};
    socklen_t peerBytes = sizeof peer;
    // Anyone may connect, and only this run's processes may add to its report.
    if (getsockopt(client, SOL_SOCKET, SO_PEERCRED, &peer, &peerBytes) != 0 ||
        !isDescendant(peer.pid))
      continue;
    if (const int file = folder.createFileFor(peer.pid); file >= 0) {
      sendFile(client, file);
      close(file);
    } else {
      ++refused;
    }
  }
  // Only `stop` makes accept fail in this way.
  refused += errno != EINVAL;
  shutdown(listener, SHUT_RDWR);
}

unsigned FileServer::stop() {
  if (thread.joinable()) {
    shutdown(listener, SHUT_RDWR);
    thread.join();
  }
  close(std::exchange(listener, -1));
  return refused;
}

} // namespace heapwarden::gate
