// A profile's part of the page: a timeline, what grows, and a flame graph.
#pragma once

#include "tool/report/model/profile.h"

#include "llvm/Support/raw_ostream.h"

namespace heapwarden::report {

/// `writeEvent` writes a site's line and stack under a label. Paths are relative to `root`.
void writeProfileHtml(const Profile &profile, llvm::StringRef root, llvm::raw_ostream &out,
                      llvm::function_ref<void(const Event &, llvm::StringRef)> writeEvent);

} // namespace heapwarden::report
