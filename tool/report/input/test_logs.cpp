#include "tool/report/input/test_logs.h"

#include "tool/report/input/json_input.h"
#include "tool/support/files.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

using llvm::StringRef;

namespace heapwarden::report {
namespace {

/// File systems round the times of files down.
constexpr std::chrono::seconds timeSlack(2);

std::string keyOf(llvm::ArrayRef<StringRef> command) {
  return '"' + llvm::join(command, "\" \"") + '"';
}

} // namespace

TestLogs::TestLogs() : start(std::chrono::system_clock::now() - timeSlack) {}

void TestLogs::readCTestLog(StringRef text) {
  // Each test has the lines `3/7 Test: NAME`, `Command: "a" "b"` and `Directory: FOLDER`.
  for (size_t at = 0; (at = text.find("\nCommand: \"", at)) != StringRef::npos; ++at) {
    const StringRef name = text.take_front(at).rsplit('\n').second.split(" Test: ").second;
    const auto [command, rest] = text.substr(at).split(": ").second.split('\n');
    if (StringRef folder = rest.split('\n').first;
        !name.empty() && folder.consume_front("Directory: "))
      tests[command].push_back({intern(name), intern(folder)});
  }
}

void TestLogs::readMesonLog(StringRef text) {
  for (StringRef line : llvm::split(text, '\n'))
    if (const std::optional<llvm::json::Object> entry =
            llvm::expectedToOptional(parseObject(line, 1))) {
      FieldReader field(*entry);
      StringRef name;
      std::vector<StringRef> command;
      field("name", name);
      field("command", command);
      tests[keyOf(command)].push_back({name, ""});
    }
}

void TestLogs::readLogsAbove(StringRef folder) {
  if (!searched.insert(folder).second)
    return;
  for (auto [name, readLog] : {std::pair("Testing/Temporary/LastTest.log", &TestLogs::readCTestLog),
                               std::pair("meson-logs/testlog.json", &TestLogs::readMesonLog)})
    // A subfolder may hold the log of an older run that was started there.
    for (StringRef above = folder; !(above = folderHolding(above, name)).empty();
         above = llvm::sys::path::parent_path(above)) {
      const std::string path = above.str() + "/" + name;
      if (llvm::sys::fs::file_status status;
          read.insert(path).second && !llvm::sys::fs::status(path, status) &&
          is_regular_file(status) && status.getLastModificationTime() >= start)
        if (const auto log = llvm::MemoryBuffer::getFile(path))
          (this->*readLog)((*log)->getBuffer());
    }
}

std::vector<StringRef> TestLogs::testsOf(const Records &records) {
  if (records.command.empty())
    return {};
  readLogsAbove(records.cwd);
  readLogsAbove(llvm::sys::path::parent_path(resolve(records.cwd, records.command.front())));
  std::vector<Test> found = tests.lookup(keyOf(records.command));
  for (llvm::ArrayRef command : records.ancestors)
    // The kernel puts a script's interpreter, and perhaps an option, in front of its command.
    for (size_t skipped = 0; found.empty() && skipped < std::min<size_t>(command.size(), 3);
         ++skipped)
      found = tests.lookup(keyOf(command.drop_front(skipped)));
  const auto ranElsewhere = [&](const Test &test) { return test.folder != records.cwd; };
  if (!llvm::all_of(found, ranElsewhere))
    std::erase_if(found, ranElsewhere);
  std::vector<StringRef> names;
  for (const Test &test : found)
    if (!llvm::is_contained(names, test.name))
      names.push_back(test.name);
  return names;
}

} // namespace heapwarden::report
