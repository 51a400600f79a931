#include "tool/gate/records_folder.h"

#include "tool/gate/filters.h"
#include "tool/support/files.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace fs = llvm::sys::fs;
using llvm::StringRef;
using namespace heapwarden::report;

namespace heapwarden::gate {
namespace {

constexpr int folderDescriptor = 200;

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
  setenv(gateVariable, folder.c_str(), /*overwrite=*/1);
  return llvm::Error::success();
}

void RecordsFolder::holdDescriptor() const {
  const int opened = open(folder.c_str(), O_RDONLY | O_DIRECTORY);
  dup2(opened, folderDescriptor);
  close(opened);
}

llvm::Error RecordsFolder::forEachProcess(llvm::function_ref<void(const Records &)> visit) const {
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
  return llvm::Error::success();
}

} // namespace heapwarden::gate
