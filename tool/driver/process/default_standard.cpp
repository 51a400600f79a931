#include "tool/driver/process/default_standard.h"

#include "tool/driver/process/process.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/xxhash.h"

namespace heapwarden::driver {
namespace {

using llvm::StringRef;
namespace fs = llvm::sys::fs;

struct Standard {
  /// The value of __STDC_VERSION__ or __cplusplus. A draft has one between two of these.
  long date;
  const char *name;
};

constexpr Standard cStandards[] = {{199409, "89"}, {199901, "99"}, {201112, "11"},
                                   {201710, "17"}, {202311, "23"}, {LONG_MAX, "2y"}};
constexpr Standard cxxStandards[] = {{199711, "++98"},  {201103, "++11"}, {201402, "++14"},
                                     {201703, "++17"},  {202002, "++20"}, {202302, "++23"},
                                     {LONG_MAX, "++26"}};

std::string ask(const Compiler &compiler, bool isCxx) {
  const Outcome macros =
      runProcess({compiler.program.back(), "-E", "-dM", "-x", isCxx ? "c++" : "c", "/dev/null"},
                 {.input = "", .captureOutput = true, .captureErrors = true});
  return macros.status == 0 ? standardOption(macros.output, isCxx) : "";
}

/// Empty if the answer must not be kept.
std::string cacheFile(const Compiler &compiler, bool isCxx) {
  const auto program = llvm::sys::findProgramByName(compiler.program.back());
  fs::file_status status;
  llvm::file_magic kind;
  llvm::SmallString<128> path;
  if (!program || fs::status(*program, status) || llvm::identify_magic(*program, kind) ||
      kind == llvm::file_magic::unknown || !llvm::sys::path::cache_directory(path))
    return "";
  // The version tells apart the compilers behind one executable, such as ccache's links.
  const std::string identity = llvm::formatv(
      "{0} {1} {2} {3} {4} {5}", *program, status.getUniqueID().getFile(), status.getSize(),
      status.getLastModificationTime().time_since_epoch().count(), compiler.version, isCxx);
  llvm::sys::path::append(path, "heapwarden",
                          "standard-" + llvm::utohexstr(llvm::xxh3_64bits(identity)));
  return path.str().str();
}

} // namespace

std::string standardOption(StringRef macros, bool isCxx) {
  long date = 0;
  macros.split(isCxx ? "#define __cplusplus " : "#define __STDC_VERSION__ ")
      .second.consumeInteger(10, date);
  const llvm::ArrayRef<Standard> standards = isCxx ? llvm::ArrayRef(cxxStandards) : cStandards;
  const Standard *standard =
      llvm::find_if(standards, [&](const Standard &row) { return date <= row.date; });
  const std::string prefix = macros.contains("#define __STRICT_ANSI__ ") ? "-std=c" : "-std=gnu";
  return prefix + standard->name;
}

std::string defaultStandardOption(const Compiler &compiler, bool isCxx) {
  const std::string path = cacheFile(compiler, isCxx);
  if (path.empty())
    return ask(compiler, isCxx);
  if (const auto kept = llvm::MemoryBuffer::getFile(path);
      kept && llvm::Regex("^-std=(c|gnu)(\\+\\+)?[0-9][0-9y]$").match((*kept)->getBuffer()))
    return (*kept)->getBuffer().str();
  const std::string option = ask(compiler, isCxx);
  // The file appears whole or not at all, and a folder that cannot be written only costs time.
  if (!option.empty() && !fs::create_directories(llvm::sys::path::parent_path(path)))
    llvm::consumeError(llvm::writeToOutput(path, [&](llvm::raw_ostream &stream) {
      stream << option;
      return llvm::Error::success();
    }));
  return option;
}

} // namespace heapwarden::driver
