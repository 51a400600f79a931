// The wrapper's temporary folder, and the handling of signals that guarantees its removal.
#pragma once

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <csignal>
#include <string>

namespace heapwarden::driver {

/// While one lives, SIGCHLD and the signals that ask the wrapper to stop wait to be collected.
class HeldSignals {
public:
  HeldSignals();
  HeldSignals(const HeldSignals &) = delete;
  HeldSignals &operator=(const HeldSignals &) = delete;
  ~HeldSignals();

  /// The next held signal, or -1 after an interruption.
  int wait() const;
  /// A request to stop that has arrived and was not collected, or 0.
  int pendingStop() const;

  /// The mask that the wrapper was started with, which is what its children get.
  static const sigset_t &inheritedMask();
  [[noreturn]] static void endBy(int signal);

private:
  sigset_t held{};
  sigset_t previous{};
};

/// A folder that is made on first use and lasts as long as this object. One exists at a time.
class Scratch {
public:
  Scratch() = default;
  Scratch(const Scratch &) = delete;
  Scratch &operator=(const Scratch &) = delete;
  ~Scratch() { removeNow(); }

  /// A fresh path with the last component of `like`, from which compilers name their side files.
  llvm::Expected<std::string> pathLike(llvm::StringRef like);
  llvm::Expected<std::string> write(llvm::StringRef like, llvm::StringRef contents);

  /// For ways out of the process that run no destructor.
  static void removeNow();

private:
  HeldSignals held;
  unsigned paths = 0;
};

} // namespace heapwarden::driver
