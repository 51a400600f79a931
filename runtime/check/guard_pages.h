// Guard pages: the first blocks of each stack lie between inaccessible pages, and become
// inaccessible themselves when released, so a bad access stops at its instruction in any code.
#pragma once

#include "runtime/event/event.h"
#include "runtime/heap/block.h"

#include <ucontext.h>

namespace heapwarden {

/// Call once the fault handler is installed.
void enableGuardPages();

/// Whether the option `watch` names this origin.
bool isWatched(const Event &origin);

/// Whether an early origin's next block is to be fenced. Saying yes spends the budget.
bool grantGuardPages(const Event &origin, size_t size);

/// Write-protects the pages that hold the block's header and guard bytes.
void startWatching(Span &span);
void stopWatching(Span &span);

/// Lets the runtime write to a block that may be watched.
class WatchPause {
public:
  explicit WatchPause(Span &span) : paused(span.watched ? &span : nullptr) {
    if (paused)
      stopWatching(span);
  }
  WatchPause(const WatchPause &) = delete;
  ~WatchPause() {
    if (paused)
      startWatching(*paused);
  }

private:
  Span *paused;
};

enum class FaultOutcome { NotOurs, Resumes, Fatal };

/// Reports an access to a guard page, and opens the page if the program can safely go on.
FaultOutcome handleFault(Address address, ucontext_t &context);

/// An access to a guard page, or a write to a watched one, runs as a single step. After it the page
/// is shut again, or the guard bytes are compared.
/// Returns whether this trap is the end of such a step.
bool handleStep(ucontext_t &context);

} // namespace heapwarden
