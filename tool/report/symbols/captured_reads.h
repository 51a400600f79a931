// GCC gives the read of a lambda's capture the place of the capture list, not of the statement.
#pragma once

#include "tool/report/model/finding.h"

namespace llvm::object {
class ObjectFile;
} // namespace llvm::object

namespace heapwarden::report {

/// If the access at `frame` is such a read, the line of the statement that the program goes on
/// with, provided that this lies in the lambda and may use a capture. Otherwise the frame's own
/// line.
unsigned lineOfAccess(const llvm::object::ObjectFile &module, const Frame &frame);

} // namespace heapwarden::report
