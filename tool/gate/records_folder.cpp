#include "tool/gate/records_folder.h"

#include "runtime/protocol/gate.h"
#include "tool/support/files.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <fcntl.h>
#include <random>
#include <sys/stat.h>
#include <unistd.h>

namespace fs = llvm::sys::fs;
using llvm::StringRef;
using namespace heapwarden::report;

namespace heapwarden::gate {
namespace {

Records readRecords(const std::string &path) {
  const auto read = [&]() -> llvm::Expected<std::string> {
    llvm::Expected<fs::file_t> file = fs::openNativeFileForRead(path);
    if (!file)
      return file.takeError();
    llvm::Expected<std::string> text = readRecordsText(*file);
    close(*file);
    return text;
  };
  llvm::Expected<std::string> text = read();
  Records records = text ? parseRecords(*text) : Records();
  if (!text)
    records.damage = "1: " + toString(text.takeError());
  if (records.pid == 0)
    llvm::sys::path::filename(path).split('-').first.getAsInteger(10, records.pid);
  return records;
}

} // namespace

RecordsFolder::~RecordsFolder() {
  if (!cover.empty())
    std::ignore = fs::remove_directories(cover);
}

llvm::Error RecordsFolder::create() {
  llvm::SmallString<128> temporary;
  llvm::sys::path::system_temp_directory(/*ErasedOnReboot=*/true, temporary);
  const auto cannot = [&] {
    return failure("cannot make a folder for records in '" + temporary +
                   "': " + llvm::errnoAsErrorCode().message() + "; set TMPDIR to another");
  };
  // A server may change its user, so anyone may write in the folder; but its name is a secret of
  // the command's environment, since the cover cannot be listed.
  std::string name = resolve(currentFolder(), temporary) + "/heapwarden-XXXXXX";
  if (!mkdtemp(name.data()))
    return cannot();
  cover = name;
  folder = cover + "/XXXXXX";
  if (!mkdtemp(folder.data()) || chmod(folder.c_str(), 01777) != 0 ||
      chmod(cover.c_str(), 0711) != 0)
    return cannot();
  tally = open((folder + "/" + protocol::tallyFile).c_str(),
               O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
  if (tally < 0 || fchmod(tally, 0666) != 0)
    return cannot();
  gateKey = std::random_device()() | 1;
  setenv(protocol::gateVariable, folder.c_str(), /*overwrite=*/1);
  setenv(protocol::gateKeyVariable, llvm::utohexstr(gateKey).c_str(), /*overwrite=*/1);
  // Under a lower hard limit this fails, and the other ways to the gate remain.
  const rlimit marked = {protocol::gateLimitMark + gateKey, RLIM_INFINITY};
  setrlimit(protocol::gateLimit, &marked);
  return llvm::Error::success();
}

llvm::Error RecordsFolder::holdDescriptor() const {
  const int opened = open(folder.c_str(), O_RDONLY | O_DIRECTORY);
  if (opened < 0 || dup2(opened, protocol::gateDescriptor) < 0)
    return failure("cannot open descriptor " + llvm::Twine(protocol::gateDescriptor) +
                   ", perhaps for 'ulimit -n': " + llvm::sys::StrError());
  close(opened);
  return llvm::Error::success();
}

int RecordsFolder::createFileFor(pid_t process) const {
  for (int attempt = 0;; ++attempt) {
    const std::string path =
        (folder + "/" + llvm::Twine(process) + "-" + llvm::Twine(attempt) + ".records").str();
    const int file = open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file >= 0)
      std::ignore = write(tally, ".", 1);
    if (file >= 0 || errno != EEXIST)
      return file;
  }
}

llvm::Error RecordsFolder::forEachProcess(llvm::function_ref<void(Records)> visit) const {
  // A process adds to the tally after it has made its file, so the tally is read first.
  struct stat counted = {};
  fstat(tally, &counted);
  std::vector<std::string> files;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; entry != end && !error;
       entry.increment(error))
    if (StringRef(entry->path()).ends_with(".records"))
      files.push_back(entry->path());
  if (error)
    return failure("cannot read the records in '" + folder + "': " + error.message());
  llvm::sort(files, [](StringRef a, StringRef b) { return a.compare_numeric(b) < 0; });
  for (const std::string &file : files)
    visit(readRecords(file));
  if (counted.st_nlink == 0 || std::cmp_less(files.size(), counted.st_size))
    return failure("records were deleted from '" + cover +
                   "' while the command ran; give the gate a TMPDIR that the tests leave alone");
  return llvm::Error::success();
}

} // namespace heapwarden::gate
