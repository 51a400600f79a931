#include "runtime/profile/profile.h"

#include "runtime/finding/event_records.h"
#include "runtime/finding/explain.h"
#include "runtime/finding/log.h"
#include "runtime/heap/sampling.h"
#include "runtime/platform/glibc/single_threaded.h"
#include "runtime/platform/linux/clock.h"
#include "runtime/platform/lock.h"
#include "runtime/platform/options.h"
#include "runtime/platform/processor.h"
#include "runtime/profile/holders.h"
#include "runtime/profile/live_blocks.h"

#include <atomic>
#include <functional>
#include <utility>

namespace heapwarden {
namespace {

using protocol::SampleReason;

// Times are in microseconds.

/// A new peak is looked for once this part of the live bytes has been allocated again.
constexpr size_t partOfHeapPerSample = 16;
/// A sample is written only if the run is this part longer than at the last one, in time or in
/// allocated bytes, or if the peak is this part higher. So the record grows as a logarithm does.
constexpr size_t partOfRunPerRecord = 32;
constexpr uint64_t leastTimePerRecord = 10'000;
/// The largest changes are written. A smaller one waits until it has added up to one of them.
constexpr size_t mostSitesPerRecord = 512;

/// A site's holders are sought when it has risen so often without a fall, and again whenever it has
/// grown by the factor.
constexpr uint32_t risesBeforeSearch = 3;
constexpr size_t leastBytesForSearch = 512;
constexpr size_t growthPerSearch = 16;
constexpr size_t mostSitesPerSearch = 64;

/// Keeps one kind of work to a share of the process's CPU time.
struct Budget {
  bool allows(uint64_t cost, uint64_t time) {
    if (time < notBefore)
      return false;
    const uint64_t needed = (spent + cost) * 100 / percent;
    if (spent + cost <= allowance || needed <= std::min(time, gracePeriod))
      return true;
    const uint64_t used = microsecondsOn(CLOCK_PROCESS_CPUTIME_ID);
    // That clock is slow to read, so it is left alone for a while.
    if (used < needed)
      notBefore = time + std::min(needed - used, time / partOfRunPerRecord);
    return used >= needed;
  }

  /// Returns what the work has cost.
  template <class Work> uint64_t spendOn(Work work) {
    const uint64_t start = microsecondsOn(CLOCK_THREAD_CPUTIME_ID);
    work();
    const uint64_t cost = microsecondsOn(CLOCK_THREAD_CPUTIME_ID) - start;
    spent += cost;
    return cost;
  }

  uint64_t percent;
  /// Granted whatever the share, so that a short run has a profile too.
  uint64_t allowance = 0;
  /// For so long, time that has passed counts as used. A service that mostly waits would otherwise
  /// earn too little for its first samples.
  uint64_t gracePeriod = 0;
  uint64_t spent = 0;
  uint64_t notBefore = 0;
};

struct Site {
  Usage logged;
  size_t bytesAtSearch = 0;
  uint32_t rises = 0;
  uint32_t searches = 0;
};

struct Moment {
  uint64_t time = 0;
  size_t allocated = 0;
};

/// What is known of this process's run. A forked child starts another.
struct Run {
  uint32_t logGeneration = 0;
  Moment start, sampled, logged, lookAtClock;
  Usage total;
  size_t peak = 0;
  uint64_t costOfSample = 0;
  /// Samples that look for a new peak must not starve those that the timeline needs.
  Budget timeline{.percent = 3}, peaks{.percent = 1}, searches{.percent = 2};
};

constinit std::atomic<size_t> allocatedBytes = 0;
constinit std::atomic<size_t> nextLookAtClock = 0;
constinit std::atomic<size_t> largestRequest = 0;
// These belong to whoever holds Lock::Sweep.
constinit Run run;
constinit LastingVector<Usage> live;
constinit LastingVector<Site> sites;
constinit LastingVector<uint32_t> chosen;

Moment now() {
  const Moment absolute{microsecondsOn(CLOCK_MONOTONIC), allocatedBytes};
  if (run.logGeneration != logGeneration()) {
    // A child has its parent's heap to walk, and may be one of thousands: it gets no allowance.
    const Run parent = std::exchange(run, {});
    run.logGeneration = logGeneration();
    run.start = absolute;
    run.total = parent.total;
    run.costOfSample = parent.costOfSample;
    sites.clear();
  }
  return {absolute.time - run.start.time, absolute.allocated - run.start.allocated};
}

/// Fills `chosen` with the sites of the greatest weight, and none that weighs nothing.
template <class Weight> void choose(size_t most, Weight weightOf) {
  chosen.clear();
  for (uint32_t origin = 1; origin < sites.size(); ++origin)
    if (weightOf(origin))
      chosen.push(origin);
  if (chosen.size() <= most)
    return;
  std::ranges::nth_element(chosen, chosen.begin() + most, std::greater(), weightOf);
  chosen.resize(most);
}

void logSample(Moment moment, SampleReason reason) {
  sites.resize(live.size());
  choose(mostSitesPerRecord, [](uint32_t origin) {
    const auto [least, most] = std::minmax(live[origin].bytes, sites[origin].logged.bytes);
    return most - least;
  });
  const Locked locked(Lock::Findings);
  Text changes;
  changes.append("[");
  for (const uint32_t origin : chosen) {
    Site &site = sites[origin];
    site.rises = live[origin].bytes > site.logged.bytes ? site.rises + 1 : site.rises / 2;
    site.logged = live[origin];
    logEvent(eventWithId(origin));
    changes.format("%s[%u,%zu,%zu]", origin == chosen[0] ? "" : ",", origin, site.logged.bytes,
                   site.logged.blocks);
  }
  changes.append("]");
  LogRecord record(RecordType::Sample);
  record.add(Field::Reason, wordFor(reason));
  record.add(Field::Time, static_cast<int64_t>(moment.time));
  record.add(Field::AllocatedBytes, static_cast<int64_t>(moment.allocated));
  record.add(Field::Bytes, static_cast<int64_t>(run.total.bytes));
  record.add(Field::Blocks, static_cast<int64_t>(run.total.blocks));
  record.addRaw(Field::Sites, changes.view());
  record.commit();
  run.logged = moment;
  run.peak = std::max(run.peak, run.total.bytes);
}

bool isWorthLogging(size_t value, size_t logged) {
  return value > logged + logged / partOfRunPerRecord;
}

bool isLater(Moment moment, Moment earlier) {
  return isWorthLogging(moment.time, earlier.time + leastTimePerRecord) ||
         isWorthLogging(moment.allocated, earlier.allocated);
}

/// The holders must be found while the blocks live, long before the tool judges what grows.
void seekHolders(SampleReason reason) {
  choose(mostSitesPerSearch, [reason](uint32_t origin) {
    const Site &site = sites[origin];
    const bool isDue = reason == SampleReason::End
                           ? !site.bytesAtSearch
                           : reason == SampleReason::Signal ||
                                 site.logged.bytes >= growthPerSearch * site.bytesAtSearch;
    const bool isWanted =
        isDue && site.rises >= risesBeforeSearch && site.logged.bytes >= leastBytesForSearch;
    return isWanted ? site.logged.bytes : 0;
  });
  constexpr size_t bytesPerMicrosecond = 4000, blocksPerMicrosecond = 50;
  const uint64_t cost =
      run.total.bytes / bytesPerMicrosecond + run.total.blocks / blocksPerMicrosecond;
  if (chosen.empty() ||
      (reason == SampleReason::Due && !run.searches.allows(cost, run.sampled.time)))
    return;
  const auto settle = [](uint32_t origin) {
    sites[origin].bytesAtSearch = sites[origin].logged.bytes;
  };
  run.searches.spendOn([&] { logHolders({chosen.begin(), chosen.end()}, settle); });
  // A buffer that is forever being reallocated gets one second try, and no more.
  for (const uint32_t origin : chosen)
    if (++sites[origin].searches % 2 == 0)
      settle(origin);
}

void takeSample(Moment moment, SampleReason reason, Budget &budget) {
  bool isLogged = false;
  run.costOfSample = budget.spendOn([&] {
    run.total = countLiveBlocks(live);
    isLogged = reason != SampleReason::Due || isLater(moment, run.logged) ||
               isWorthLogging(run.total.bytes, run.peak);
    if (isLogged)
      logSample(moment, reason);
  });
  run.sampled = moment;
  if (isLogged)
    seekHolders(reason);
}

[[gnu::noinline]] void sampleIfDue(bool mayBePeak) {
  const ErrnoKeeper keeper;
  const Moment moment = now();
  // The clock takes a system call, so the faster bytes come, the more of them pass between looks.
  const Moment last = std::exchange(run.lookAtClock, moment);
  const size_t perMillisecond =
      (moment.allocated - last.allocated) * 1000 / (moment.time - last.time + 1);
  nextLookAtClock = allocatedBytes + std::clamp(std::min(perMillisecond, moment.allocated / 128),
                                                8 * kibibyte, 16 * mebibyte);
  if (mayBePeak ||
      (isLater(moment, run.logged) && run.timeline.allows(run.costOfSample, moment.time)))
    takeSample(moment, SampleReason::Due, run.timeline);
  else if (moment.allocated - run.sampled.allocated >= run.total.bytes / partOfHeapPerSample &&
           run.peaks.allows(run.costOfSample, moment.time))
    takeSample(moment, SampleReason::Due, run.peaks);
}

void countBytes(size_t bytes) {
  // A locked addition would be most of the cost for a buffer that grows by realloc.
  size_t allocated = allocatedBytes.load(std::memory_order_relaxed) + bytes;
  if (isSingleThreaded())
    allocatedBytes.store(allocated, std::memory_order_relaxed);
  else
    allocated = allocatedBytes.fetch_add(bytes, std::memory_order_relaxed) + bytes;
  // A buffer larger than any before may be gone again by the time that a sample is due.
  const size_t largest = largestRequest.load(std::memory_order_relaxed);
  const bool mayBePeak = bytes >= mebibyte && bytes > largest + largest / 4;
  if ((allocated < nextLookAtClock.load(std::memory_order_relaxed) && !mayBePeak) || holdsLock() ||
      !tryLock(Lock::Sweep))
    return;
  if (mayBePeak)
    largestRequest = bytes;
  sampleIfDue(mayBePeak);
  scrubDeadFrames();
  unlock(Lock::Sweep);
}

} // namespace

void startProfile() {
  if (!options.profile && !options.checkSignal)
    return;
  now();
  run.timeline.allowance = 2'000;
  run.timeline.gracePeriod = 1'000'000;
  run.searches.allowance = 20'000;
  if (options.profile)
    sampling::afterTaking = countBytes;
}

void printSnapshot() {
  {
    const Locked locked(Lock::Sweep);
    takeSample(now(), SampleReason::Signal, run.timeline);
  }
  explainRequest("--snapshot");
}

void finishProfile() {
  if (!options.profile)
    return;
  const Locked locked(Lock::Sweep);
  const Moment moment = now();
  // A forked child that has done too little for a sample has no profile.
  if (run.timeline.allowance || run.sampled.time)
    takeSample(moment, SampleReason::End, run.timeline);
}

} // namespace heapwarden
