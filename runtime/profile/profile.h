// Live memory over time. docs/profile.md says when samples are taken, and what they cost.
#pragma once

namespace heapwarden {

/// From now on the allocator's slow paths take samples, if the options ask for a profile.
void startProfile();

/// Takes a sample now, and has the tool print it with the change since the last such one.
void printSnapshot();

/// Takes the last sample.
void finishProfile();

} // namespace heapwarden
