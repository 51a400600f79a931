// Reading users' text files, writing outputs, and spelling paths.
#pragma once

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <string>

namespace heapwarden {

inline constexpr uint64_t mebibyte = 1 << 20;

inline llvm::Error failure(const llvm::Twine &message) {
  return llvm::createStringError(llvm::inconvertibleErrorCode(), message);
}

/// A file's text as UTF-8, without a byte order mark. Pipes work too.
llvm::Expected<std::string> readText(llvm::StringRef path, uint64_t limit);

/// Replaces a file whole or not at all. `-` is standard output.
llvm::Error writeWhole(llvm::StringRef path, llvm::function_ref<void(llvm::raw_ostream &)> write);
/// Fails if `writeWhole` is sure to.
llvm::Error checkWritable(llvm::StringRef path);

const std::string &currentFolder();
/// `path` relative to `folder` if it lies there, and otherwise unchanged.
llvm::StringRef relativeTo(llvm::StringRef folder, llvm::StringRef path);
/// `path` taken from `folder` unless it is absolute, without `.` and `..`.
std::string resolve(llvm::StringRef folder, llvm::StringRef path);
/// `folder`, or the nearest above it, in which `name` exists; empty if there is none.
llvm::StringRef folderHolding(llvm::StringRef folder, llvm::StringRef name);

} // namespace heapwarden
