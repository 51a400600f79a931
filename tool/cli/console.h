// The tool's own words go to standard error, and leave standard output to the command.
#pragma once

#include "tool/report/output/text_output.h"
#include "tool/support/files.h"

#include "llvm/Support/Process.h"

#include <cstdlib>
#include <unistd.h>

namespace heapwarden::cli {

/// A buffered printer. A standard error that is closed or full changes no verdict.
class Console : public report::TextPrinter {
public:
  Console() : report::TextPrinter(stream, currentFolder(), wantsColour()) {
    stream.SetBufferSize(1 << 16);
  }
  Console(const Console &) = delete;
  ~Console() {
    stream.flush();
    stream.clear_error();
  }

private:
  static bool wantsColour() {
    return llvm::StringRef(std::getenv("NO_COLOR")).empty() &&
           llvm::sys::Process::StandardErrHasColors();
  }

  llvm::raw_fd_ostream stream{STDERR_FILENO, /*shouldClose=*/false};
};

} // namespace heapwarden::cli
