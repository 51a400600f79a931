#include "tool/support/files.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"

#include <array>
#include <csignal>
#include <cstdio>
#include <unistd.h>

namespace fs = llvm::sys::fs;
namespace paths = llvm::sys::path;
using llvm::Error;
using llvm::StringRef;

namespace heapwarden {
namespace {

Error cannot(StringRef verb, StringRef path, const llvm::Twine &why) {
  return failure("cannot " + verb + " '" + path + "': " + why);
}

llvm::Expected<std::string> readBytes(fs::file_t file, uint64_t limit) {
  const auto tooLarge = [&] {
    return failure("it is larger than the limit of " + llvm::Twine(limit / mebibyte) + " MiB");
  };
  fs::file_status status;
  if (!fs::status(file, status) && status.getSize() > limit)
    return tooLarge();
  std::string bytes;
  bytes.reserve(status.getSize());
  for (std::array<char, 1 << 16> part; bytes.size() <= limit;) {
    llvm::Expected<size_t> size = fs::readNativeFile(file, part);
    if (!size)
      return size.takeError();
    if (*size == 0)
      return bytes;
    bytes.append(part.data(), *size);
  }
  return tooLarge();
}

/// Devices and pipes are written in place: renaming would replace the node itself.
bool isStream(StringRef path) {
  fs::file_status status;
  return path == "-" || path.starts_with("/dev/std") || path.starts_with("/dev/fd/") ||
         (!fs::status(path, status) && is_other(status));
}

std::error_code finish(llvm::raw_fd_ostream &out) {
  out.flush();
  const std::error_code error = out.error();
  out.clear_error();
  return error;
}

Error replaceFile(StringRef path, llvm::function_ref<void(llvm::raw_ostream &)> write) {
  llvm::SmallString<256> target;
  if (fs::real_path(path, target))
    target = path;
  // TempFile is no use here: it would also replace each `%` in the path.
  const std::string temporaryName =
      target.str().str() + ".tmp" + std::to_string(llvm::sys::Process::GetRandomNumber());
  int descriptor = -1;
  if (std::error_code error = fs::openFileForWrite(temporaryName, descriptor, fs::CD_CreateNew))
    return llvm::errorCodeToError(error);
  llvm::raw_fd_ostream out(descriptor, /*shouldClose=*/true);
  std::error_code error;
  if (fs::file_status old; !fs::status(target, old)) {
    // Only root may give a file away, and only root needs to.
    std::ignore = fs::changeFileOwnership(descriptor, old.getUser(), old.getGroup());
    error = fs::setPermissions(descriptor, old.permissions());
  }
  write(out);
  out.close();
  if (const std::error_code writing = finish(out))
    error = writing;
  if (!error)
    error = fs::rename(temporaryName, target);
  if (error)
    std::remove(temporaryName.c_str());
  return llvm::errorCodeToError(error);
}

} // namespace

llvm::Expected<std::string> readText(StringRef path, uint64_t limit) {
  llvm::Expected<fs::file_t> file = fs::openNativeFileForRead(path);
  if (!file)
    return cannot("read", path, toString(file.takeError()));
  llvm::Expected<std::string> text = readBytes(*file, limit);
  close(*file);
  if (!text)
    return cannot("read", path, toString(text.takeError()));
  const llvm::ArrayRef<char> bytes(text->data(), text->size());
  if (llvm::hasUTF16ByteOrderMark(bytes)) {
    std::string converted;
    if (!llvm::convertUTF16ToUTF8String(bytes, converted))
      return cannot("read", path, "it is not valid UTF-16");
    return converted;
  }
  if (text->starts_with("\xEF\xBB\xBF"))
    text->erase(0, 3);
  return text;
}

Error writeWhole(StringRef path, llvm::function_ref<void(llvm::raw_ostream &)> write) {
  if (!isStream(path)) {
    // An interrupt waits, and so leaves no temporary file.
    sigset_t interrupts, before;
    sigemptyset(&interrupts);
    for (int number : {SIGHUP, SIGINT, SIGTERM})
      sigaddset(&interrupts, number);
    sigprocmask(SIG_BLOCK, &interrupts, &before);
    Error error = replaceFile(path, write);
    sigprocmask(SIG_SETMASK, &before, nullptr);
    return error ? cannot("write", path, toString(std::move(error))) : Error::success();
  }
  std::error_code error;
  llvm::raw_fd_ostream out(path, error, fs::OF_Append);
  if (!error) {
    write(out);
    error = finish(out);
  }
  return error ? cannot("write", path, error.message()) : Error::success();
}

Error checkWritable(StringRef path) {
  if (isStream(path))
    return Error::success();
  if (fs::is_directory(path))
    return cannot("write", path, "it is a folder");
  const std::string target = resolve(currentFolder(), path);
  std::error_code error = fs::access(paths::parent_path(target), fs::AccessMode::Write);
  if (!error && fs::exists(target))
    error = fs::access(target, fs::AccessMode::Write);
  return error ? cannot("write", path, error.message()) : Error::success();
}

const std::string &currentFolder() {
  static const std::string folder = [] {
    llvm::SmallString<256> path;
    return fs::real_path(".", path) ? std::string("/") : path.str().str();
  }();
  return folder;
}

StringRef relativeTo(StringRef folder, StringRef path) {
  StringRef rest = path;
  return folder.size() > 1 && rest.consume_front(folder) && rest.consume_front("/") ? rest : path;
}

std::string resolve(StringRef folder, StringRef path) {
  llvm::SmallString<256> joined(paths::is_absolute(path) ? "" : folder), real;
  paths::append(joined, path);
  if (!fs::real_path(joined, real))
    return real.str().str();
  paths::remove_dots(joined, /*remove_dot_dot=*/true);
  return joined.str().str();
}

StringRef folderHolding(StringRef folder, StringRef name) {
  while (folder.size() > 1 && !fs::exists(folder + "/" + name))
    folder = paths::parent_path(folder);
  return folder.size() > 1 ? folder : "";
}

} // namespace heapwarden
