// The ways from a process to its gate. docs/records.md says when each is taken.
#pragma once

#include <algorithm>
#include <charconv>
#include <csignal>
#include <cstdint>
#include <string_view>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/un.h>

namespace heapwarden::protocol {

/// These hold the folder for records, and the gate's key: a random number, in
/// hexadecimal. Its pid would not do, since containers may share a network and have equal pids.
inline constexpr const char *gateVariable = "HEAPWARDEN_GATE";
inline constexpr const char *gateKeyVariable = "HEAPWARDEN_GATE_KEY";

/// A process without those variables looks for an ancestor whose name is this and the key. That
/// holds the folder open under this descriptor.
inline constexpr std::string_view gateNamePrefix = "hwgate-";
inline constexpr int gateDescriptor = 200;

/// One that cannot see its ancestors either finds the key under this mark, in a soft limit. Every
/// process inherits that, and Linux has not enforced it since 2.4.25.
inline constexpr auto gateLimit = RLIMIT_LOCKS;
inline constexpr uint64_t gateLimitMark = uint64_t{0x68776774} << 32;

/// A process that can write no records queues this signal to the gate, with the key as its value.
inline constexpr int unrecordedSignal = SIGURG;

/// Each file of records adds a byte to this file in the folder, so that none can vanish unnoticed.
inline constexpr const char *tallyFile = "tally";

/// Where the gate hands a file for records to a process that cannot create one in the folder.
inline sockaddr_un gateAddress(uint32_t key) {
  // A name that starts with a zero byte is in no file system.
  sockaddr_un address{AF_UNIX, {}};
  std::to_chars(std::ranges::copy(gateNamePrefix, address.sun_path + 1).out,
                std::end(address.sun_path), key, 16);
  return address;
}

/// The gate's answer: one byte, and the file's descriptor.
struct FileMessage {
  FileMessage() = default;
  FileMessage(const FileMessage &) = delete;

  cmsghdr &control() { return *reinterpret_cast<cmsghdr *>(controlBytes); }
  int &descriptor() { return *reinterpret_cast<int *>(CMSG_DATA(&control())); }

  char byte = 0;
  iovec data{&byte, 1};
  alignas(cmsghdr) char controlBytes[CMSG_SPACE(sizeof(int))] = {};
  msghdr header{nullptr, 0, &data, 1, controlBytes, sizeof controlBytes, 0};
};

} // namespace heapwarden::protocol
