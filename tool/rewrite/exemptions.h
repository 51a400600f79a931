// Functions that a project exempts from access checks only when it can tell that it is built with
// AddressSanitizer, such as a garbage collector's scan of the stack. Checked code cannot tell.
#pragma once

#include "tool/rewrite/text/request.h"

namespace heapwarden::rewrite {

/// Whether the user's files in a preprocessed text mention both a test for ASan and an exemption.
bool mayHideExemptions(llvm::StringRef text);

/// The request's text, with the exemptions that the same source has in `textUnderAddress`.
std::string withExemptions(const Request &request, llvm::StringRef textUnderAddress);

} // namespace heapwarden::rewrite
