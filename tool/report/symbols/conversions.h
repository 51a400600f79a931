// The types that a module's code converts the `void *` results of calls to. The rewriter lists them
// in a section of each object.
#pragma once

#include "tool/report/model/finding.h"

#include <map>

namespace llvm::object {
class ObjectFile;
} // namespace llvm::object

namespace heapwarden::report {

struct Conversion {
  llvm::StringRef type;
  /// 0 for an incomplete type.
  uint64_t size = 0;
};

class Conversions {
public:
  /// `module` must outlive this.
  explicit Conversions(const llvm::object::ObjectFile &module);

  /// Empty if the frame's line has no conversion, or has different ones.
  Conversion at(const Frame &frame) const;

private:
  /// By line and file name: the folders of a path vary with prefix maps.
  std::multimap<std::pair<unsigned, llvm::StringRef>, Conversion> byLine;
};

} // namespace heapwarden::report
