#include "runtime/stack/depot.h"

#include "runtime/heap/sampling.h"
#include "runtime/platform/lock.h"
#include "runtime/platform/vector.h"
#include "runtime/stack/frame_facts.h"
#include "runtime/stack/twins.h"

#include <sys/auxv.h>
#include <utility>

namespace heapwarden {
namespace {

constinit Root emptyRoot;
/// Also says that stacks are enabled.
constinit Address programEntry = 0;

/// A frame of optimised code counts as two: it holds, inlined, what would be several.
constexpr unsigned depthBudget = Stack::mostFrames;
/// Past these counts of stacks, in all, new ones are shallower, and then are not recorded.
constexpr size_t stacksBeforeThrift = 128 * 1024;
constexpr size_t mostStacks = 400 * 1024;
static_assert(mostStacks >> Step::stackIdBits == 0);

struct Fork {
  uint32_t prefix;
  unsigned index;
  Address pc;

  bool leadsTo(const Stack &stack) const {
    return index < stack.depth && stack.steps()[index].prefix == prefix &&
           stack.steps()[index].pc == pc;
  }
};

/// Open addressing, read without a lock. A table that is outgrown is left for its last readers.
struct ForkTable {
  struct Entry {
    std::atomic<uint64_t> key;
    std::atomic<Stack *> stack;
  };

  static uint64_t keyOf(Fork fork) {
    return fork.pc + (uint64_t{fork.prefix} << 37) + (uint64_t{fork.index} << 57) + 1;
  }
  Entry *entries() { return reinterpret_cast<Entry *>(this + 1); }
  size_t capacity() const { return size_t{1} << bits; }

  template <class Accept> Entry &probe(uint64_t key, Accept accept) {
    for (size_t slot = hashSlot(key, bits);; slot = (slot + 1) & (capacity() - 1)) {
      Entry &entry = entries()[slot];
      const uint64_t found = entry.key.load(std::memory_order_acquire);
      if (!found || (found == key && accept(*entry.stack.load(std::memory_order_acquire))))
        return entry;
    }
  }

  Entry &entryFor(Fork fork) {
    // A stale stack gives up its entry, or each new load of a library would lengthen the probe.
    const Fork stale{fork.prefix, fork.index, fork.pc | Stack::staleBit};
    return probe(keyOf(fork),
                 [=](const Stack &stack) { return fork.leadsTo(stack) || stale.leadsTo(stack); });
  }

  void fill(Entry &entry, uint64_t key, Stack *stack) {
    used += !entry.key;
    entry.stack = stack;
    entry.key = key;
  }

  unsigned bits = 0;
  size_t used = 0;
};

constinit std::atomic<ForkTable *> forks = nullptr;
/// By id, less one.
constinit LastingVector<Stack *> stacks;

/// A root whose stacks were dropped for shorter ones, until the first of those is made.
struct CutRoot {
  Address pc;
  Root *root;
};
constinit LastingVector<CutRoot> cutRoots;

uint32_t nextStackId() { return stacks.size() + 1; }

Stack *follow(Fork fork) {
  ForkTable *table = forks.load(std::memory_order_acquire);
  Stack *stack = table ? table->entryFor(fork).stack.load(std::memory_order_acquire) : nullptr;
  // An empty entry may be filled, for another fork, between the two loads.
  return stack && fork.leadsTo(*stack) ? stack : nullptr;
}

bool makeRoomForForks() {
  ForkTable *old = forks;
  if (old && 2 * (old->used + 2) < old->capacity())
    return true;
  const unsigned bits = old ? old->bits + 1 : 9;
  auto *table = createPermanent<ForkTable>(sizeof(ForkTable::Entry) << bits);
  if (!table)
    return false;
  table->bits = bits;
  for (size_t slot = 0; old && slot < old->capacity(); ++slot)
    if (const ForkTable::Entry &entry = old->entries()[slot]; entry.key)
      table->fill(table->probe(entry.key, [](const Stack &) { return false; }), entry.key,
                  entry.stack);
  forks = table;
  return true;
}

void enterFork(Stack &stack, unsigned index) {
  const Fork fork{static_cast<uint32_t>(stack.steps()[index].prefix), index,
                  stack.steps()[index].pc};
  ForkTable &table = *forks;
  table.fill(table.entryFor(fork), ForkTable::keyOf(fork), &stack);
}

Address plausible(Address pc) { return pc >> addressBits ? 0 : pc; }

struct Walk {
  Stack *stack;
  /// The first frame that no known stack has, or the stack's depth if it is the one sought.
  unsigned unknownFrame;
  Corrections corrections;

  bool found() const { return stack && unknownFrame == stack->depth; }
};

Walk walk(const Frame start, Stack *stack) {
  Corrections corrections;
  if (!stack || stack->steps()[0].pc != start.pc)
    stack = follow({0, 0, start.pc});
  if (!stack)
    return {nullptr, 0, {}};
  const auto correct = [&](unsigned index, Address pc) {
    ++corrections.count;
    corrections.lastSlot = stack->steps()[index].slot;
    Stack *other =
        follow({static_cast<uint32_t>(stack->steps()[index].prefix), index, plausible(pc)});
    stack = other ? other : stack;
    return other != nullptr;
  };

  unsigned index = 1;
  for (; stack->hasFixedFrames && index < stack->depth; ++index) {
    const Step &step = stack->steps()[index];
    if (const Address pc = returnAddressIn(step.slot, start.sp);
        pc != step.pc && !correct(index, pc))
      return {stack, index, corrections};
  }
  if (index == stack->depth)
    return {stack, index, corrections};

  Frame frame = start;
  for (index = 0;;) {
    const Step *steps = stack->steps().data();
    const Step *step = steps + index;
    for (const Step *last = steps + stack->depth - 1; step != last; ++step) {
      frame = stepOut(frame, *step);
      if (frame.pc != step[1].pc)
        break;
    }
    index = step - steps + 1;
    if (index == stack->depth || !correct(index, frame.pc))
      return {stack, index, corrections};
  }
}

/// Unwinds for a new stack. Where it ends depends only on its frames so far, and on its root.
class Draft {
public:
  /// The stack shares its first `shared` frames with `known`.
  Draft(Frame frame, const Root &root, const Stack *known, unsigned shared) {
    const uint32_t id = nextStackId();
    const Address innermostSp = frame.sp;
    uint16_t fpSlot = 0;
    for (bool fixed = true, placed = true;; frame = stepOut(frame, steps[depth - 1])) {
      frame.pc = plausible(frame.pc);
      const FrameFacts facts = factsOf(frame.pc, id);
      const uint32_t prefix = known && depth <= shared ? known->steps()[depth].prefix
                              : depth                  ? id
                                                       : 0;
      const size_t offset = (frame.sp - innermostSp) / sizeof(Address);
      placed &= offset <= UINT16_MAX && returnAddressIn(offset, innermostSp) == frame.pc;
      fixed &= placed;
      if (const Step *inner = depth ? &steps[depth - 1] : nullptr;
          inner && (inner->kind == Shortcut::Chained || inner->fpSlot))
        fpSlot = offset + 1 - (inner->kind == Shortcut::Chained ? 2 : inner->fpSlot);
      framePointers[depth] = {fpSlot, frame.fp - innermostSp};
      const Shortcut shortcut = facts.shortcut;
      steps[depth] = {frame.pc,       static_cast<uint16_t>(placed ? offset : 0),
                      shortcut.kind,  prefix,
                      shortcut.words, shortcut.fpSlot};
      const bool recurs =
          std::find(functions, functions + depth, facts.function) != functions + depth;
      functions[depth++] = facts.function;
      fixedDepth += fixed;
      fixed &= shortcut.kind == Shortcut::FromSp;
      placedDepth += placed;
      placed &= shortcut.kind != Shortcut::General;
      spent += shortcut.kind == Shortcut::Chained ? 1 : 2;
      isRecursive |= recurs;
      if (shortcut.kind == Shortcut::Outermost || isFull())
        break;
      isCut = depth > shared && depth >= sampling::fewestFrames && shouldCut(root, facts.function);
      if (isCut)
        break;
    }
    dropStartUpFrames(shared);
  }

  /// All of main's stacks end in the C library's two start-up frames and _start. The first of
  /// these is never found anywhere else, so the others need not be compared.
  void dropStartUpFrames(unsigned shared) {
    if (depth < shared + 3 || functions[depth - 1] != programEntry)
      return;
    // Constructors are called from the second directly.
    if (enrolModuleAt(steps[depth - 3].pc, 0) != enrolModuleAt(steps[depth - 2].pc, 0))
      return;
    depth -= 2;
  }

  bool isFull() const { return spent >= depthBudget; }

  /// Copies what the stack needs to confirm the frames that are found by their frame pointers.
  void noteFramePointersIn(Stack &stack) const {
    uint16_t *slot = stack.framePointerSlots();
    for (unsigned index = 0; index + 1 < depth; ++index) {
      if (steps[index].kind == Shortcut::FromSp)
        continue;
      ++stack.framePointerCount;
      stack.sumOfFramePointers += framePointers[index].distance;
      if (framePointers[index].slot)
        *slot++ = framePointers[index].slot;
      else
        ++stack.usesOfCallersFramePointer;
    }
    const size_t used = slot - stack.framePointerSlots();
    stack.sumOfFramePointers += (roundUp(used, Stack::framePointersAtOnce) - used) * steps[0].pc;
  }

  Step steps[Stack::mostFrames];
  unsigned depth = 0;
  /// How many frames have a slot, and how many have one that cannot change.
  unsigned placedDepth = 0;
  unsigned fixedDepth = 0;
  bool isCut = false;
  bool isRecursive = false;

private:
  bool shouldCut(const Root &root, Address function) const {
    if (std::ranges::count(root.recursiveFunctions, function))
      return true;
    if (root.endsAfterFewFrames &&
        (root.usersLine ? depth >= sampling::fewFrames : spent >= sampling::fewLibraryFrames))
      return true;
    return stacks.size() >= stacksBeforeThrift && spent >= depthBudget / 2;
  }

  struct FramePointer {
    /// Where an inner frame has saved it; 0 if it is still in its register.
    uint16_t slot;
    Address distance;
  };

  FramePointer framePointers[Stack::mostFrames];
  Address functions[Stack::mostFrames];
  unsigned spent = 0;
};

Root *createRoot(Address pc) {
  for (CutRoot &cut : cutRoots)
    if (cut.pc == pc)
      return std::exchange(cut, {}).root;
  auto *root = createPermanent<Root>();
  const Module *module = enrolModuleAt(pc - 1, nextStackId());
  if (root)
    root->fingerprint = hashSlot(pc - (module ? module->bias : 0), 30) + 1;
  return root;
}

Stack *learn(Frame frame) {
  const Locked locked(Lock::Stacks);
  const Walk known = walk(frame, nullptr);
  if (known.found())
    return known.stack;
  if (stacks.size() >= mostStacks || !makeRoomForForks() || !stacks.reserve(nextStackId()))
    return &emptyStack;
  Root *root = known.stack ? known.stack->root : createRoot(frame.pc);
  if (!root)
    return &emptyStack;
  const Draft draft(frame, *root, known.stack, known.unknownFrame);
  auto *stack = createPermanent<Stack>(Stack::bytesAfter(draft.depth));
  if (!stack)
    return &emptyStack;
  stack->root = root;
  stack->starter = threadStarter;
  stack->id = nextStackId();
  stack->depth = draft.depth;
  stack->isCut = draft.isCut;
  std::copy_n(draft.steps, draft.depth, stack->steps().begin());
  stack->isRecursive = draft.isRecursive;
  stack->hasFixedFrames = draft.fixedDepth >= draft.depth;
  stack->hasSlots = draft.placedDepth >= draft.depth;
  stack->closeSteps();
  if (stack->hasSlots)
    draft.noteFramePointersIn(*stack);
  stacks.push(stack);
  ++root->stackCount;
  root->recursiveCount += draft.isRecursive;
  if (known.unknownFrame < stack->depth)
    enterFork(*stack, known.unknownFrame);
  if (known.stack)
    enterFork(*known.stack, known.unknownFrame);
  return stack;
}

/// Those of the root's earlier cuts, and those that recur in its latest stacks.
std::span<const Address> recursiveFunctionsOf(const Root &root) {
  constexpr size_t mostFunctions = 64;
  constexpr size_t mostStacksRead = 256;
  auto *found = static_cast<Address *>(allocatePermanent(mostFunctions * sizeof(Address)));
  if (!found)
    return root.recursiveFunctions;
  Address *end = std::ranges::copy(root.recursiveFunctions, found).out;
  for (size_t index = stacks.size(), read = 0; index-- && read < mostStacksRead;) {
    const Stack &stack = *stacks[index];
    if (stack.root != &root || !stack.isRecursive || stack.steps().back().pc & Stack::staleBit)
      continue;
    ++read;
    Address functions[Stack::mostFrames];
    for (unsigned frame = 0; frame < stack.depth && end != found + mostFunctions; ++frame) {
      const Address function = functions[frame] =
          factsOf(stack.steps()[frame].pc, stack.id).function;
      if (function && std::count(functions, functions + frame, function) &&
          !std::count(found, end, function))
        *end++ = function;
    }
  }
  return {found, end};
}

/// 0 for a stack that is stale.
Address innermostFunctionOf(const Stack &stack) {
  const Address pc = stack.steps().front().pc;
  return pc & Stack::staleBit ? 0 : factsOf(pc, stack.id).function;
}

bool allocatesOnUsersLine(Address function) {
  return std::ranges::any_of(stacks, [function](const Stack *stack) {
    return stack->root->usersLine && stack->root->allocates &&
           innermostFunctionOf(*stack) == function;
  });
}

/// Returns false if the votes so far call for no further cut.
bool cutFurther(Root &root) {
  constexpr unsigned fewestRecursiveStacks = 3;
  if (root.votesToCut < sampling::votesForCut)
    return false;
  const bool isDue = root.usersLine || root.votesToCut >= sampling::votesForCutInLibrary;
  // A smart pointer's release need not wait, if the recursion that leads to it is the user's own.
  const bool mayBeDue = !root.allocates && root.votesToCut == sampling::votesForCut;
  if (root.recursiveCount >= fewestRecursiveStacks && (isDue || mayBeDue)) {
    const std::span<const Address> functions = recursiveFunctionsOf(root);
    if (isDue || std::ranges::all_of(functions, allocatesOnUsersLine)) {
      root.recursiveFunctions = functions;
      return true;
    }
  }
  return root.stackCount >= sampling::manyStacks && !std::exchange(root.endsAfterFewFrames, true);
}

/// The stack with the same frames that stands for this thread.
Stack *ownVersionOf(Stack &stack) {
  const auto isOwn = [](const Stack &version) {
    const uint32_t starter = version.starter.load(std::memory_order_relaxed);
    return starter == threadStarter || starter == severalStarters;
  };
  if (isOwn(stack) || &stack == &emptyStack) [[likely]]
    return &stack;
  Stack &original = *stack.original;
  if (Stack *twin = findTwin(original))
    return twin;
  if (isOwn(original) || holdsLock())
    return &original;
  const Locked locked(Lock::Stacks);
  if (Stack *twin = findTwin(original))
    return twin;
  Stack *twin = stacks.size() < mostStacks && stacks.reserve(nextStackId())
                    ? createTwin(original, nextStackId())
                    : nullptr;
  if (twin)
    stacks.push(twin);
  else
    original.starter = severalStarters;
  return twin ? twin : &original;
}

void makeStale(Stack &stack, unsigned from) {
  for (Step &step : stack.steps().subspan(from))
    step.pc |= Stack::staleBit;
}

} // namespace

constinit Stack emptyStack{.root = &emptyRoot, .depth = 0};

Resolved resolveStack(Frame frame, Stack *guess) {
  Walk known = walk(frame, guess);
  if (!known.found())
    known.corrections.count += sampling::correctionsPerNewStack;
  // A signal handler that allocates may have interrupted the thread inside the runtime.
  Stack *stack = known.found()                  ? known.stack
                 : holdsLock() || !programEntry ? &emptyStack
                                                : learn(frame);
  return {ownVersionOf(*stack), known.corrections};
}

Stack *stackOfOneFrame(Address pc) {
  const Locked locked(Lock::Stacks);
  auto *stack =
      stacks.reserve(nextStackId()) ? createPermanent<Stack>(Stack::bytesAfter(1)) : nullptr;
  if (!stack)
    return &emptyStack;
  enrolModuleAt(pc - 1, nextStackId());
  stack->root = &emptyRoot;
  stack->id = nextStackId();
  stack->depth = 1;
  stack->steps()[0].pc = pc;
  stacks.push(stack);
  return stack;
}

void enableStacks() { programEntry = getauxval(AT_ENTRY); }

void voteToCut(const Stack &stack) {
  const Locked locked(Lock::Stacks);
  Root &root = *stack.root;
  ++root.votesToCut;
  if (&root == &emptyRoot || !cutFurther(root))
    return;
  const Address function = innermostFunctionOf(stack);
  for (Stack *other : stacks) {
    Root &copy = *other->root;
    // Inlining may have made more roots of the same line, which need not each collect their votes.
    const bool isSameLine = root.usersLine && copy.usersLine == root.usersLine &&
                            copy.allocates == root.allocates && function &&
                            innermostFunctionOf(*other) == function;
    if (&copy != &root && !isSameLine)
      continue;
    if (std::exchange(copy.stackCount, 0)) {
      copy.recursiveFunctions = root.recursiveFunctions;
      copy.endsAfterFewFrames = root.endsAfterFewFrames;
      copy.votesToCut = copy.recursiveCount = 0;
      cutRoots.push({other->steps()[0].pc & ~Stack::staleBit, &copy});
    }
    makeStale(*other, 0);
  }
}

Module *moduleAt(Address address) {
  const Locked locked(Lock::Stacks);
  return enrolModuleAt(address, nextStackId());
}

void forgetModuleOf(Address block) {
  Module *module = moduleOfLinkMap(block);
  if (!module)
    return;
  const Locked locked(Lock::Stacks);
  markUnloaded(*module, nextStackId());
  forgetFactsIn(module->pages);
  // The frames before the library's stay good: other stacks are found by way of them.
  for (uint32_t id = module->firstStack; id < module->endStack; ++id) {
    const std::span<Step> steps = stacks[id - 1]->steps();
    const auto inside = std::find_if(steps.begin(), steps.end(), [module](const Step &step) {
      return module->pages.contains(step.pc - 1);
    });
    makeStale(*stacks[id - 1], inside - steps.begin());
  }
}

} // namespace heapwarden
