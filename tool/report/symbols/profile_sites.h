// Makes a process's profile of its sample records.
#pragma once

#include "tool/report/model/profile.h"
#include "tool/report/symbols/symbolizer.h"

namespace heapwarden::report {

/// Null if the process took no sample.
std::shared_ptr<Profile> profileOf(const Records &records, Symbolizer &symbolizer);

} // namespace heapwarden::report
