#include "runtime/leak/roots.h"

#include "runtime/heap/page_map.h"
#include "runtime/leak/extra_roots.h"
#include "runtime/platform/glibc/thread_descriptor.h"
#include "runtime/platform/linux/pages.h"

namespace heapwarden {
namespace {

/// The kernel saves the vector registers after the general ones, and says how many bytes it used.
Range vectorRegistersOf(const ucontext_t &context) {
  constexpr size_t sizeFieldOffset = 468;
  constexpr size_t legacyBytes = 512;
  constexpr size_t mostBytes = 2688;
  const Address start = addressOf(context.uc_mcontext.fpregs);
  if (!start)
    return {};
  return {start, start + std::clamp<size_t>(*pointerTo<uint32_t>(start + sizeFieldOffset),
                                            legacyBytes, mostBytes)};
}

template <class T> Range bytesOf(const T &object) {
  return {addressOf(&object), addressOf(&object + 1)};
}

} // namespace

Roots::Roots(const LiveStack &own, const StoppedThreads &stopped)
    : memory(ProgramMemory::OtherThreads::Stopped) {
  stack_t ownSignalStack{};
  systemCall(SYS_sigaltstack, 0, &ownSignalStack);
  threads.push({own, threadPointer(), addressOf(ownSignalStack.ss_sp)});
  for (const StoppedThread &thread : stopped.others())
    if (thread.context)
      threads.push({LiveStack::ofInterrupted(*thread.context), thread.threadPointer,
                    addressOf(thread.context->uc_stack.ss_sp)});

  for (const Thread &thread : threads)
    excludeDeadFrames(thread);
  if (stopped.complete() && !hasLostThreadsToFork)
    for (const ProgramMemory::KnownMapping &mapping : memory.mappings())
      if (mapping.followsGuard && mapping.readable && !spanAt(mapping.pages.begin))
        excludeEndedThread(mapping.pages);
}

/// A thread that is on a fiber has none that are known.
void Roots::excludeDeadFrames(const Thread &thread) {
  const Address sp = thread.stack.frame.frame().sp;
  const Range stack = memory.mainStack().contains(sp)
                          ? memory.mainStack()
                          : ThreadDescriptor(thread.descriptor).stackBlock().bytes;
  if (stack.contains(sp))
    memory.exclude({stack.begin, std::max(stack.begin, thread.stack.lowestUsed())});
}

/// glibc keeps an ended thread's stack for the next thread.
void Roots::excludeEndedThread(Range pages) {
  Address found = 0;
  memory.touchedMemory().forEachPart(pages, false, [&](Range page) {
    for (Address at = page.begin; !found && at < page.end; at += ThreadDescriptor::alignment)
      found = ThreadDescriptor(at).isOne() ? at : 0;
  });
  // A thread that is being created is known only to the registers of its creator.
  const auto uses = [&](const Thread &thread) {
    const auto &registers = thread.stack.frame.registers;
    return thread.descriptor == found ||
           (&thread != threads.begin() &&
            std::ranges::find(registers, found) != std::end(registers));
  };
  if (!found || std::ranges::any_of(threads, uses))
    return;
  const ThreadDescriptor descriptor(found);
  const auto [bytes, guardBytes] = descriptor.stackBlock();
  if (!guardBytes || bytes.begin + guardBytes != pages.begin)
    return;
  const bool keepsResult = descriptor.awaitsJoin();
  memory.exclude({bytes.begin, keepsResult ? found : bytes.end});
  cachedTlsTables.push(descriptor.tlsTable());
}

void Roots::visitRegisters(Visit visit) const {
  for (const Thread &thread : threads) {
    visit(bytesOf(thread.signalStack));
    if (thread.stack.mainHasReturned)
      continue;
    visit(bytesOf(thread.stack.frame.registers));
    if (thread.stack.context)
      visit(vectorRegistersOf(*thread.stack.context));
  }
}

void Roots::visit(Visit visit) const {
  visitRegisters(visit);
  for (const Range bytes : extraRoots)
    visitLargeBlock(bytes, visit);
  memory.visit(visit);
}

} // namespace heapwarden
