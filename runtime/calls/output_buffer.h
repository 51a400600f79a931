// A buffer of which a function fills an unknown part. Only what is really written counts, so the
// check comes after the call. Where the bound is beyond the buffer's end, the function writes to a
// stand-in: nothing is overwritten then, and no guard page cuts a system call short.
#pragma once

#include "runtime/calls/call.h"

namespace heapwarden::calls {

class OutputBuffer {
public:
  /// May point `argument` at a stand-in.
  void open(Call &call, Word &argument, size_t bound);
  /// Checks what was written, and returns how much of it is in the program's buffer.
  size_t close(Call &call, size_t written);

  /// Where the function writes.
  Address inUse() const { return standIn ? standIn : buffer; }
  /// For a result that points into the stand-in.
  Word translate(Word result) const {
    return standIn && result - standIn <= bound ? buffer + (result - standIn) : result;
  }

  Address buffer = 0;
  size_t bound = 0;

private:
  Address standIn = 0;
};

} // namespace heapwarden::calls
