// What a symbolized stack says: whose code each frame is, and what belongs to a container.
#pragma once

#include "tool/report/model/finding.h"

namespace heapwarden::report {

Origin originOf(const Frame &frame);
bool isCLibrary(llvm::StringRef module);
bool isSystemLibrary(llvm::StringRef module);

/// The function behind an event's form: `malloc`, or `operator new[]`.
llvm::StringRef functionOf(const Event &event);

/// Drops the frames below `main` or a thread's start. Returns whether the stack reached them.
bool dropStartUp(std::vector<Frame> &stack);

/// Makes the stack show the rewritten site, which is exact where line tables are not.
void anchorAtSite(Event &event, Frame site);

/// Gives a block from `std::allocator` its type and container.
void inferType(Event &event);

} // namespace heapwarden::report
