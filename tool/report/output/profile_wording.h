// The words of a profile, shared by its outputs.
#pragma once

#include "tool/report/model/profile.h"

namespace heapwarden::report {

/// "512 bytes", "1.5 MiB".
std::string sizeText(uint64_t bytes);
/// "40 ms", "3.2 s", "5.0 h".
std::string durationText(uint64_t microseconds);

/// "./server (pid 12): 3.2 s, 40 samples".
std::string titleOf(const Profile &profile);
/// What follows the title if nothing is seen to grow: "; nothing keeps growing".
const char *lackOfGrowth(const Profile &profile);
/// "src/cache.cpp:12: 'new Entry'".
std::string labelOf(const ProfileSite &site, llvm::StringRef folder);
/// "keeps growing: 2.0 MiB in ...", for a site that does.
std::string growthOf(const ProfileSite &site, const Profile &profile);
/// "held by the global 'cache' -> ..."; empty if that is not known.
std::string holdersOf(const ProfileSite &site, llvm::StringRef folder);

} // namespace heapwarden::report
