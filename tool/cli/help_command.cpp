#include "tool/cli/commands.h"

#include "llvm/Config/llvm-config.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/raw_ostream.h"

namespace heapwarden::cli {
namespace {

constexpr const char *usage = R"(heapwarden checks the heap of C and C++ programs.

Usage:
  heapwarden [--light | --bounds] [--strict] [--verbose] COMPILER ARG...
      Compile or link a checked program, with GCC or Clang.
  heapwarden run [OUTPUT...] [FILTER...] [--preload] [--allow-unfinished] -- CMD...
      Run a command, and give one verdict for all its checked processes.
  heapwarden report [OUTPUT...] [FILTER...] REPORT.json...
      Merge reports, convert them, and judge them again.
  heapwarden rewrite [--bounds] FILE [-p BUILD_DIR] [-- FLAG...]
      Print the rewritten source.
  heapwarden fix [--apply] REPORT.json
      Print or apply a patch for mismatched releases.
  heapwarden --help | --version

Build options:
  --light               No access checks: only releases, leaks and guard bytes, at the least cost
  --bounds              Also check indexes that leave their object but stay in valid memory
  --strict              Fail where a site or an output would go unchecked
  --verbose             Show the sites found and reached, and why a file is left as it is

Gate options:
  OUTPUT                --json FILE, --sarif FILE, --junit FILE, --html FILE, --massif FILE
  FILTER                --baseline OLD.json, --suppressions FILE
  --preload             Also check programs that were not rebuilt
  --profile             Record live memory over time, and say what keeps growing
  --compare OLD.json    For report: compare the profile with an earlier one
  --allow-unfinished    Give a verdict even if a process was killed or still runs
  --grace SECONDS       How long to wait for processes that outlive the command (2)
  --root DIR            The top of the sources; by default, of the checkout

Status of run:
  23                    A finding that no baseline or suppression covers
  the command's own     No such finding, and the command failed
  125                   No verdict: nothing was checked, a process vanished, or bad input
  0                     Checked and clean

Runtime options, as HEAPWARDEN_OPTIONS=name=value:name=value, with their defaults:
)";

void printOption(const char *setting, const char *help) {
  constexpr unsigned settingWidth = 21;
  llvm::outs() << "  " << llvm::left_justify(setting, settingWidth) << ' ' << help << '\n';
}

} // namespace

int helpCommand(llvm::ArrayRef<const char *> /*args*/) {
  llvm::outs() << usage;
#define HEAPWARDEN_NUMBER(member, name, initial, maximum, help)                                    \
  printOption(name "=" #initial, help);
#define HEAPWARDEN_TEXT(member, name, help) printOption(name "=", help);
#include "runtime/protocol/options.def"
  return 0;
}

int versionCommand(llvm::ArrayRef<const char *> /*args*/) {
  llvm::outs() << "heapwarden " HEAPWARDEN_VERSION " (LLVM " LLVM_VERSION_STRING ")\n";
  return 0;
}

} // namespace heapwarden::cli
