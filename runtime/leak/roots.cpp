#include "runtime/leak/roots.h"

#include "runtime/check/variables/stack_variables.h"
#include "runtime/heap/block.h"
#include "runtime/leak/extra_roots.h"
#include "runtime/platform/processor.h"

namespace heapwarden {
namespace {

template <class T> Range bytesOf(const T &object) {
  return {addressOf(&object), addressOf(&object + 1)};
}

Range bytesOf(const stack_t &stack) {
  return {addressOf(stack.ss_sp), addressOf(stack.ss_sp) + stack.ss_size};
}

} // namespace

Roots::Roots(const LiveStack &own, const StoppedThreads &stopped)
    : memory(ProgramMemory::OtherThreads::Stopped),
      isLibraryKnown(own.isAsExpected && ThreadControlBlock::of(pthread_self()).isOne()) {
  stack_t ownSignalStack{};
  systemCall(SYS_sigaltstack, 0, &ownSignalStack);
  threads.push({own, pthread_self(), bytesOf(ownSignalStack)});
  for (const StoppedThread &thread : stopped.others())
    if (thread.context)
      threads.push({LiveStack::ofInterrupted(*thread.context), thread.descriptor,
                    bytesOf(thread.context->uc_stack)});

  for (const Thread &thread : threads)
    excludeDeadFrames(thread);
  std::ranges::sort(threads, {}, &Thread::descriptor);
  // A thread that a fork left behind has not ended, and the child may use what lies on its stack.
  forEachKnownThread([this](const KnownThread &known) {
    if (known.hasEnded &&
        !std::ranges::binary_search(threads, known.descriptor, {}, &Thread::descriptor))
      excludeEndedThread(known);
  });
}

/// A thread that is on a fiber has none that are known.
void Roots::excludeDeadFrames(const Thread &thread) {
  const Address sp = thread.stack.frame.frame().sp;
  const KnownThread *known = knownThread(thread.descriptor);
  const Range stack = known ? known->stack : memory.mainStack();
  if (stack.contains(sp))
    memory.excludeDeadStack({stack.begin, std::max(stack.begin, thread.stack.lowestUsed())});
  if (!thread.stack.mainHasReturned)
    forEachGapInFrames(thread.stack.frame, [this](Range gap) { memory.exclude(gap); });
}

/// glibc keeps an ended thread's stack for the next thread, or has unmapped it since.
void Roots::excludeEndedThread(const KnownThread &thread) {
  const ThreadControlBlock &block = ThreadControlBlock::of(thread.descriptor);
  if (thread.start.hasSuppliedStack || !thread.stack.contains(addressOf(&block)) ||
      !canPeek(addressOf(&block)) || !block.isOne())
    return;
  memory.exclude({thread.stack.begin, thread.isJoinable ? addressOf(&block) : thread.stack.end});
  // A stopped thread may be half way through giving the stack up, or through growing its table.
  isLibraryKnown &= static_cast<bool>(blockAt(block.tlsTable)) || threads.size() > 1;
  cachedTlsTables.push(block.tlsTable);
}

void Roots::forEachReturnAddress(FunctionRef<void(Address)> visit) const {
  for (const Thread &thread : threads)
    for (Unwinder frame = thread.stack.frame; frame.step() == Unwinder::Step::Moved;)
      visit(frame.frame().pc);
}

void Roots::visitRegisters(Visit visit) const {
  for (const Thread &thread : threads) {
    visit(bytesOf(thread.signalStack.begin));
    if (thread.stack.mainHasReturned)
      continue;
    visit(bytesOf(thread.stack.frame.registers));
    if (thread.stack.context)
      visit(vectorRegistersOf(*thread.stack.context));
    // The signal stack may be one that the runtime has lent, which is no root otherwise.
    if (const Address sp = thread.stack.frame.frame().sp; thread.signalStack.contains(sp))
      visit({std::max(thread.signalStack.begin, sp - redZoneBytes), thread.signalStack.end});
  }
}

void Roots::visit(Visit visit) const {
  visitRegisters(visit);
  forEachKnownThread([&](const KnownThread &thread) {
    if (!thread.hasEnded)
      visit(bytesOf(thread.start.argument));
  });
  for (const Range bytes : extraRoots)
    visitLargeBlock(bytes, visit);
  memory.visit(visit);
}

} // namespace heapwarden
