#include "runtime/calls/kernel_memory.h"

#include "runtime/platform/linux/pages.h"

#include <climits>

namespace heapwarden::calls {
namespace {

struct Piece {
  Piece(Address pieces, size_t index)
      : start(peekAt<Address>(pieces + index * sizeof(iovec))),
        size(peekAt<size_t>(pieces + index * sizeof(iovec) + offsetof(iovec, iov_len))) {}

  Address start;
  size_t size;
};

/// The kernel refuses too many pieces without a look at them.
size_t checkedCount(Call &call, Address pieces, size_t count) {
  return count > IOV_MAX ? 0
                         : call.check(pieces, count * sizeof(iovec), Access::Read) / sizeof(iovec);
}

msghdr peekHeader(Address message) {
  Word words[sizeof(msghdr) / sizeof(Word)];
  for (size_t index = 0; index < std::size(words); ++index)
    words[index] = peekAt<Word>(message + index * sizeof(Word));
  return __builtin_bit_cast(msghdr, words);
}

Word &asWord(auto *&pointer) { return reinterpret_cast<Word &>(pointer); }

} // namespace

void checkPath(Call &call, Address path) {
  if (!isCheckable(path))
    return;
  constexpr Word ones = ~Word{0} / 0xff;
  Address at = roundDown(path, 8);
  // The bytes before the path's start count as not null.
  Word word = peek(at) | ((Word{1} << path % 8 * 8) - 1);
  const auto nulls = [&] { return (word - ones) & ~word & ones << 7; };
  while (!nulls() && at < path + PATH_MAX)
    word = peek(at += 8);
  const Address end = at + (nulls() ? __builtin_ctzll(nulls()) / 8 : 0) + 1;
  call.check(path, std::min<size_t>(end - path, PATH_MAX), Access::Read);
}

void checkSentPieces(Call &call, Address pieces, size_t count) {
  size_t closely = closelyCheckedWhenSent;
  count = checkedCount(call, pieces, count);
  for (size_t index = 0; index < count; ++index) {
    const Piece piece(pieces, index);
    call.checkRoughly(piece.start, piece.size, closely, Access::Read);
    closely -= std::min(closely - 1, piece.size);
  }
}

void checkSentMessage(Call &call, Address message) {
  if (call.check(message, sizeof(msghdr), Access::Read) < sizeof(msghdr))
    return;
  const msghdr header = peekHeader(message);
  call.check(addressOf(header.msg_name), header.msg_namelen, Access::Read);
  call.check(addressOf(header.msg_control), header.msg_controllen, Access::Read);
  checkSentPieces(call, addressOf(header.msg_iov), header.msg_iovlen);
}

void OutputPieces::open(Call &call, Word &argument, size_t givenCount) {
  pieces = argument;
  count = checkedCount(call, pieces, givenCount);
  for (size_t index = 0; index < count && count == givenCount; ++index) {
    const Piece piece(pieces, index);
    if (roomAt(piece.start, piece.size) == piece.size)
      continue;
    const size_t bytes = roundUp(count * sizeof(iovec), pageSize);
    if (const Address pages = mapPages(bytes)) {
      copy = {pages, pages + bytes};
      memcpy(pointerTo(pages), pointerTo(pieces), count * sizeof(iovec));
      tooLong.open(call, asWord(pointerTo<iovec>(pages)[index].iov_base), piece.size);
      tooLongIndex = index;
      argument = pages;
    }
    return;
  }
}

void OutputPieces::close(Call &call, size_t written) {
  size_t toTooLong = 0;
  for (size_t index = 0; index < count && written != 0; ++index) {
    const Piece piece(pieces, index);
    const size_t filled = std::min(written, piece.size);
    if (!copy.empty() && index == tooLongIndex)
      toTooLong = filled;
    else
      call.check(piece.start, filled, Access::Write);
    written -= filled;
  }
  tooLong.close(call, toTooLong);
  unmapPages(copy);
}

void OutputMessage::open(Call &call, Word &argument) {
  if (call.check(argument, sizeof copy, Access::Write) < sizeof copy)
    return;
  copy = peekHeader(argument);
  // The header may be unreadable, and then the kernel must see it.
  if (!copy.msg_iovlen && !copy.msg_controllen)
    return;
  original = pointerTo<msghdr>(argument);
  name.open(call, asWord(copy.msg_name), copy.msg_namelen);
  data.open(call, asWord(copy.msg_iov), copy.msg_iovlen);
  control.open(call, asWord(copy.msg_control), copy.msg_controllen);
  argument = addressOf(&copy);
}

void OutputMessage::close(Call &call, size_t written, bool failed) {
  name.close(call, failed ? 0 : copy.msg_namelen);
  data.close(call, failed ? 0 : written);
  control.close(call, failed ? 0 : copy.msg_controllen);
  if (!original || failed)
    return;
  original->msg_namelen = copy.msg_namelen;
  original->msg_controllen = copy.msg_controllen;
  original->msg_flags = copy.msg_flags;
}

} // namespace heapwarden::calls
