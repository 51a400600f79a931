#include "runtime/check/guard_pages.h"

#include "runtime/check/access.h"
#include "runtime/check/damage.h"
#include "runtime/heap/mappings.h"
#include "runtime/platform/linux/clock.h"
#include "runtime/platform/linux/pages.h"
#include "runtime/platform/lock.h"
#include "runtime/platform/options.h"

#include <csignal>
#include <utility>

namespace heapwarden {
namespace {

/// A fenced block costs about 10 microseconds. A program starts with this many, and earns one
/// more in each interval, which holds their cost to 1% of its time.
constexpr uint64_t firstGrants = 1000;
constexpr uint64_t microsecondsPerGrant = 1000;
/// Fresh pages cost too: a block uses up one more grant for each so many bytes.
constexpr size_t bytesPerGrant = 64 * kibibyte;
constexpr size_t largestFenced = 32 * mebibyte;
/// Each live one costs a page and two kernel mappings. The second half is for the user's lines.
constexpr size_t mostFenced = 2048;
/// A stack's later blocks get guard pages only while most of the budget is unspent.
constexpr uint32_t firstBlocks = 4;
constexpr size_t mostWatched = 16384;

constinit bool enabled = false;
/// The time up to which grants have been spent.
constinit std::atomic<uint64_t> spentUntil = 0;

struct SteppedWrite {
  Span *span = nullptr;
  Frame frame{};
  bool trapWasBlocked = false;
};
constinit thread_local SteppedWrite stepped;

constexpr greg_t trapFlag = 0x100;
constexpr greg_t writeFault = 2;

/// Spends the grants if that leaves at least `reserve`.
bool spend(uint64_t grants, uint64_t reserve) {
  const uint64_t now = microsecondsNow() + firstGrants * microsecondsPerGrant;
  const uint64_t from = std::max(spentUntil.load(), now - firstGrants * microsecondsPerGrant);
  if (from + (grants + reserve) * microsecondsPerGrant > now)
    return false;
  spentUntil = from + grants * microsecondsPerGrant;
  return true;
}

void protectEnds(const Span &span, int protection) {
  protectPages({span.inner.begin, roundUp(span.user, pageSize)}, protection);
  protectPages({roundDown(span.user + span.size - 1, pageSize), span.inner.end}, protection);
}

void stepThroughWrite(Span &span, ucontext_t &context) {
  stepped = {&span, Unwinder(context).frame(), sigismember(&context.uc_sigmask, SIGTRAP) == 1};
  sigdelset(&context.uc_sigmask, SIGTRAP);
  context.uc_mcontext.gregs[REG_EFL] |= trapFlag;
  protectEnds(span, readWrite);
}

} // namespace

void enableGuardPages() { enabled = true; }

bool isWatched(const Event &origin) {
  return options.watch && origin.stack->root->fingerprint == options.watch;
}

bool grantGuardPage(const Event &origin, size_t size) {
  if (!enabled)
    return false;
  if (isWatched(origin))
    return mappingTotals().fencedCount < mostWatched;
  const bool isFirst = origin.youngBlocks < firstBlocks;
  const size_t most = !isFirst                          ? mostFenced / 8
                      : origin.stack->root->isUsersLine ? mostFenced
                                                        : mostFenced / 2;
  return origin.youngBlocks < options.guardPages &&
         size <= (isFirst ? largestFenced : bytesPerGrant) && mappingTotals().fencedCount < most &&
         spend(1 + size / bytesPerGrant, isFirst ? 0 : firstGrants * 3 / 4);
}

void startWatching(Span &span) {
  span.watched = true;
  protectEnds(span, PROT_READ);
}

void stopWatching(Span &span) {
  span.watched = false;
  protectEnds(span, readWrite);
}

FaultOutcome handleFault(Address address, ucontext_t &context) {
  Span *span = spanAt(address);
  if (!span || span->kind != SpanKind::Fenced || holdsLock())
    return FaultOutcome::NotOurs;
  Block block(*span, 0);
  const bool writes = context.uc_mcontext.gregs[REG_ERR] & writeFault;
  if (!span->sealed && span->inner.contains(address)) {
    // Otherwise it is the program that has protected a page of its own block.
    if (!span->watched || !writes)
      return FaultOutcome::NotOurs;
    stepThroughWrite(*span, context);
    return FaultOutcome::Resumes;
  }
  if (block && !block.record[Record::reported]) {
    // String functions read whole aligned words, which may start before the block.
    const Address first = span->sealed && !writes ? std::max(address, block.user) : address;
    reportAccess(block, {{first, first}, writes ? Access::Write : Access::Read, SeenBy::GuardPage},
                 Unwinder(context).frame());
  }
  // The outermost pages stay shut: beyond them lies memory that is in use.
  const Range openable{span->pages.begin + pageSize, span->pages.end - pageSize};
  if (!openable.contains(address))
    return FaultOutcome::Fatal;
  const Range opened = span->sealed ? openable : Range{span->inner.end, openable.end};
  return protectPages(opened, readWrite) ? FaultOutcome::Resumes : FaultOutcome::Fatal;
}

bool handleStep(ucontext_t &context) {
  const SteppedWrite write = std::exchange(stepped, {});
  if (!write.span)
    return false;
  context.uc_mcontext.gregs[REG_EFL] &= ~trapFlag;
  if (write.trapWasBlocked)
    sigaddset(&context.uc_sigmask, SIGTRAP);
  Block block(*write.span, 0);
  if (!write.span->watched || !block.record.inUse())
    return true;
  if (const Address damaged = firstDamagedByte(block); damaged && !block.record[Record::reported])
    reportAccess(block, {{damaged, damaged}, Access::Write, SeenBy::Watch}, write.frame);
  protectEnds(*write.span, PROT_READ);
  return true;
}

} // namespace heapwarden
