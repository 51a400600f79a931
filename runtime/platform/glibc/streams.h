// glibc's list of open streams.
#pragma once

#include "runtime/base/function_ref.h"

#include <cstdio>

extern "C" FILE *_IO_list_all;
extern "C" [[gnu::visibility("default")]] void _IO_list_lock();
extern "C" [[gnu::visibility("default")]] void _IO_list_unlock();
extern "C" [[gnu::visibility("default")]] void _IO_list_resetlock();

namespace heapwarden {

inline void lockStreamList() { _IO_list_lock(); }
inline void unlockStreamList() { _IO_list_unlock(); }
inline void resetStreamListLock() { _IO_list_resetlock(); }

inline void forEachStreamBuffer(FunctionRef<void(const void *)> visit) {
  lockStreamList();
  for (const FILE *stream = _IO_list_all; stream; stream = stream->_chain)
    visit(stream->_IO_buf_base);
  unlockStreamList();
}

} // namespace heapwarden
