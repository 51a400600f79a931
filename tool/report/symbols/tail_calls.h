// Recovers the frames that tail calls hide, from the call sites in the debug information.
#pragma once

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

#include <memory>

namespace llvm::object {
class ObjectFile;
} // namespace llvm::object

namespace heapwarden::report {

class TailCalls {
public:
  /// `module` must outlive this.
  explicit TailCalls(const llvm::object::ObjectFile &module);
  ~TailCalls();

  /// The jumps by which the call at `address` came to the function whose stem is `arrivedIn`,
  /// outermost first. It ends where more than one jump is possible.
  llvm::SmallVector<uint64_t, 2> jumpsAfter(uint64_t address, llvm::StringRef arrivedIn);

private:
  class Index;
  std::unique_ptr<Index> index;
};

} // namespace heapwarden::report
