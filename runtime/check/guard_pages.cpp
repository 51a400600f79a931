#include "runtime/check/guard_pages.h"

#include "runtime/check/access.h"
#include "runtime/check/damage.h"
#include "runtime/check/reported_writes.h"
#include "runtime/heap/mappings.h"
#include "runtime/heap/sampling.h"
#include "runtime/platform/linux/debugger.h"
#include "runtime/platform/linux/pages.h"
#include "runtime/platform/lock.h"
#include "runtime/platform/options.h"
#include "runtime/platform/text.h"

#include <csignal>
#include <utility>

namespace heapwarden {
namespace {

constexpr size_t mostWatched = 16384;

constinit bool enabled = false;

struct SteppedAccess {
  Span *span = nullptr;
  Frame frame{};
  /// The guard pages to shut again, if any. Their start is inverted, so that it is no reference.
  Address openedStart = 0;
  size_t openedBytes = 0;
  bool trapWasBlocked = false;
};
constinit thread_local SteppedAccess stepped;

void protectEnds(const Span &span, int protection) {
  protectPages({span.inner.begin, roundUp(span.user, pageSize)}, protection);
  protectPages({roundDown(span.user + span.size - 1, pageSize), span.inner.end}, protection);
}

void stepThrough(Span &span, Range opened, ucontext_t &context) {
  // An instruction that spans two pages faults twice.
  const bool trapWasBlocked =
      stepped.span ? stepped.trapWasBlocked : sigismember(&context.uc_sigmask, SIGTRAP) == 1;
  stepped = {&span, Unwinder(context).frame(), ~opened.begin, opened.size(), trapWasBlocked};
  sigdelset(&context.uc_sigmask, SIGTRAP);
  setSingleStepping(context, true);
}

void reportFault(const Block &block, Address address, bool writes, const ucontext_t &context) {
  // String functions read whole aligned words, which may start before the block.
  const Address first = block.span->sealed && !writes ? std::max(address, block.user) : address;
  // A loop has written all that lies between its block and the page.
  if (writes && first >= block.bytes().end)
    noteReportedWrite({block.bytes().end, first});
  reportAccess(block, {{first, first}, writes ? Access::Write : Access::Read, SeenBy::GuardPage},
               Unwinder(context).frame());
}

} // namespace

void enableGuardPages() {
  enabled = true;
  if (options.watch && isUnderDebugger()) {
    options.watch = 0;
    warn("note: watch= is off, since it steps through each write by SIGTRAP, which the debugger "
         "keeps for itself; run without the debugger, or use its own 'watch -l' on the byte "
         "after the block");
  }
}

bool isWatched(const Event &origin) {
  return options.watch && origin.stack->root->fingerprint == options.watch;
}

bool grantGuardPages(const Event &origin, size_t size) {
  if (!enabled)
    return false;
  if (isWatched(origin))
    return mappingTotals().fencedCount < mostWatched;
  Root &line = *origin.stack->root;
  const bool granted = sampling::grantsGuardPages(
      {size, origin.earlyBlocks, origin.stack->isRecursive ? line.guardedBlocks : 0,
       line.usersLine != nullptr, mappingTotals().fencedCount});
  line.guardedBlocks += granted;
  return granted;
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
  const bool writes = isWriteFault(context);
  if (!span->sealed && span->inner.contains(address)) {
    // Otherwise it is the program that has protected a page of its own block.
    if (!span->watched || !writes)
      return FaultOutcome::NotOurs;
    stepThrough(*span, {}, context);
    protectEnds(*span, readWrite);
    return FaultOutcome::Resumes;
  }
  const bool isReported = wasJustReported(address);
  if (block && !isReported)
    reportFault(block, address, writes, context);
  // The outermost pages stay shut: beyond them lies memory that is in use.
  const Range openable = span->sealed && span->inner.contains(address)
                             ? Range{span->inner.begin, std::min(span->inner.end, span->pages.end)}
                             : Range{span->pages.begin + pageSize, span->pages.end - pageSize};
  if (!openable.contains(address))
    return FaultOutcome::Fatal;
  const Range opened = span->sealed ? openable : Range{span->inner.end, openable.end};
  span->isBlank = false;
  if (!protectPages(opened, readWrite))
    return FaultOutcome::Fatal;
  // The pages are shut again after the instruction, so that the next access is seen too.
  if (!isReported && ++span->steps < sampling::mostStepsPerBlock && !isUnderDebugger())
    stepThrough(*span, opened, context);
  return FaultOutcome::Resumes;
}

bool handleStep(ucontext_t &context) {
  const SteppedAccess access = std::exchange(stepped, {});
  if (!access.span)
    return false;
  setSingleStepping(context, false);
  if (access.trapWasBlocked)
    sigaddset(&context.uc_sigmask, SIGTRAP);
  if (access.openedBytes && spanAt(~access.openedStart) == access.span)
    protectPages({~access.openedStart, ~access.openedStart + access.openedBytes}, PROT_NONE);
  const Block block(*access.span, 0);
  if (!access.span->watched || !block.record.inUse())
    return true;
  if (const Address damaged = firstDamagedByte(block)) {
    reportAccess(block, {{damaged, damaged}, Access::Write, SeenBy::Watch}, access.frame);
    repair(block);
  }
  protectEnds(*access.span, PROT_READ);
  return true;
}

} // namespace heapwarden
