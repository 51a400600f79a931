// Paths, arrays of iovec and messages. Only the kernel reads them, and answers a wild pointer with
// EFAULT, so they are looked at in a way that cannot crash.
#pragma once

#include "runtime/calls/output_buffer.h"
#include "runtime/platform/processor.h"

#include <sys/socket.h>

namespace heapwarden::calls {

/// A long buffer is often sent in many calls, each of which is given all the rest.
constexpr size_t closelyCheckedWhenSent = 256 * kibibyte;

/// An aligned integer or pointer, or 0 if it cannot be read.
template <class Type> Type peekAt(Address address) {
  if (!isCheckable(address))
    return 0;
  return static_cast<Type>(address % sizeof(Type) ? peek(address)
                                                  : peek(roundDown(address, 8)) >> address % 8 * 8);
}

void checkPath(Call &call, Address path);
void checkSentPieces(Call &call, Address pieces, size_t count);
void checkSentMessage(Call &call, Address message);

/// As OutputBuffer, for an array of iovec. The first piece that is too long gets a stand-in.
class OutputPieces {
public:
  void open(Call &call, Word &argument, size_t count);
  void close(Call &call, size_t written);

private:
  Address pieces = 0;
  size_t count = 0;
  /// The array that names the stand-in.
  Range copy;
  size_t tooLongIndex = 0;
  OutputBuffer tooLong;
};

class OutputMessage {
public:
  /// Points `argument` at a copy of the header.
  void open(Call &call, Word &argument);
  void close(Call &call, size_t written, bool failed);

private:
  msghdr *original = nullptr;
  msghdr copy{};
  OutputBuffer name;
  OutputPieces data;
  OutputBuffer control;
};

} // namespace heapwarden::calls
