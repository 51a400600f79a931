// The sentence that heads a finding, shared by every output.
#pragma once

#include "tool/report/model/finding.h"

namespace heapwarden::report {

/// One sentence, cause first.
std::string messageOf(const Finding &finding);
std::string messageOf(const Crash &crash);
/// The same for a leak, whose blocks may include some that are made otherwise.
std::string leakMessage(const Finding &finding, bool hasOtherMakers = false);
llvm::StringRef descriptionOf(Kind kind);
/// "'new Widget'", "'malloc'", "a std::vector of 'int'".
std::string makerOfBlocks(const Event &allocated);

/// "src/pool.cpp:31", relative to `folder`; a module and an address where there is no file.
std::string locationOf(const Frame &frame, llvm::StringRef folder);

} // namespace heapwarden::report
