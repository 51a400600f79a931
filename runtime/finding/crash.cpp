#include "runtime/finding/crash.h"

#include "runtime/finding/event_records.h"
#include "runtime/finding/log.h"
#include "runtime/platform/lock.h"
#include "runtime/platform/processor.h"
#include "runtime/protocol/kinds.h"
#include "runtime/stack/depot.h"

namespace heapwarden {
namespace {

/// The kernel gives no address for one that no page could have, nor for a signal that was sent.
bool hasAddress(const siginfo_t &info) {
  return (info.si_signo == SIGSEGV || info.si_signo == SIGBUS) && info.si_code > 0 &&
         info.si_code != SI_KERNEL;
}

/// A function makes room for its frame first, and may then touch any part of it.
bool isStackOverflow(const siginfo_t &info, const ucontext_t &context) {
  constexpr size_t largeFrame = 64 * kibibyte;
  const Address sp = stackPointerOf(context);
  return info.si_signo == SIGSEGV && hasAddress(info) &&
         Range{sp - pageSize, sp + largeFrame}.contains(addressOf(info.si_addr)) &&
         !(canPeek(sp - pageSize) && canPeek(sp));
}

} // namespace

void recordCrash(const siginfo_t &info, const ucontext_t &context, bool usesFreshPattern) {
  Frame frame = Unwinder(context).frame();
  // A call through a bad pointer faults where there is no code, so its caller is shown. The signal
  // has no address if the program's handler has raised it again, as test frameworks do.
  if (const Address pc = programCounterOf(context);
      hasAddress(info) ? addressOf(info.si_addr) == pc : !canPeek(pc))
    frame = callerAtEntry(frame);
  Event &event = eventAt(*resolveStack(frame, nullptr).stack, {});
  const Locked locked(Lock::Findings);
  logEvent(event);
  LogRecord record(RecordType::Crash);
  record.add(Field::Signal, info.si_signo);
  if (hasAddress(info))
    record.add(Field::Address, static_cast<int64_t>(addressOf(info.si_addr)));
  record.add(Field::Accessed, event.id);
  if (usesFreshPattern)
    record.add(Field::Cause, wordFor(protocol::Cause::NeverSet));
  if (isStackOverflow(info, context))
    record.addRaw(Field::StackOverflow, "true");
  record.commit();
}

} // namespace heapwarden
