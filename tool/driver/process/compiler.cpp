#include "tool/driver/process/compiler.h"

#include "tool/driver/process/process.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Regex.h"

namespace heapwarden::driver {
namespace {

/// The first group that `pattern` captures in `text`, or nothing.
llvm::StringRef capture(llvm::StringRef pattern, llvm::StringRef text) {
  llvm::SmallVector<llvm::StringRef> groups;
  return llvm::Regex(pattern, llvm::Regex::Newline).match(text, &groups) ? groups[1] : "";
}

/// Starting Clang costs as much as a small compile, and its installed path tells enough.
bool recognizeClangByPath(Compiler &compiler) {
  const std::string &name = compiler.program.back();
  const auto found = llvm::sys::findProgramByName(name);
  llvm::SmallString<128> path;
  if (!found || llvm::sys::fs::real_path(*found, path) ||
      !llvm::sys::path::filename(name).starts_with("clang") ||
      !llvm::to_integer(capture("/llvm-([0-9]+)/bin/clang$", path), compiler.version))
    return false;
  compiler.family = Family::Clang;
  return true;
}

void askCompiler(Compiler &compiler) {
  const std::string answer = runProcess({"env", "LC_ALL=C", compiler.program.back(), "-v"},
                                        {.input = "", .captureOutput = true, .captureErrors = true})
                                 .errors;
  if (llvm::to_integer(capture("clang version ([0-9]+)", answer), compiler.version))
    compiler.family = Family::Clang;
  else if (llvm::to_integer(capture("^gcc version ([0-9]+)", answer), compiler.version))
    compiler.family = Family::Gcc;
  compiler.target = capture("^Target: (.*)$", answer);
  // A script such as mpicxx hides the name of the driver behind it.
  compiler.isCxxDriver |= capture("^COLLECT_GCC=(.*)$", answer).contains("++");
}

} // namespace

Compiler identifyCompiler(const Words &program) {
  Compiler compiler{.program = program};
  compiler.isCxxDriver = llvm::sys::path::filename(program.back()).contains("++");
  if (!recognizeClangByPath(compiler))
    askCompiler(compiler);
  return compiler;
}

} // namespace heapwarden::driver
