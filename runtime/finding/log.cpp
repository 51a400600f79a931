#include "runtime/finding/log.h"

#include "runtime/finding/gate_link.h"
#include "runtime/platform/linux/pages.h"

#include <atomic>
#include <cstdarg>
#include <cstdio>
#include <cstring>
#include <sys/resource.h>
#include <utility>

namespace heapwarden {
namespace {

constexpr size_t largestLog = 1024 * mebibyte;
constexpr size_t changeableWidth = 20;

struct Log {
  /// Under the gate, the part of the file that is mapped and has its disk blocks.
  Range pages;
  size_t limit = largestLog;
  size_t used = 0;
  size_t statePlace = 0;
  size_t lostChildrenPlace = 0;
  bool isFile = false;
  bool isLost = false;
};

constinit Log log;
/// Under the gate, a flag that the kernel clears in every copy of this process.
constinit bool *isOriginal = nullptr;
constinit uint32_t generation = 1;

/// Records are built in one buffer that is never given back, so that none needs a system call.
Text &recordText() {
  alignas(Text) constinit static char storage[sizeof(Text)] = {};
  constinit static Text *text = nullptr;
  if (!text)
    text = new (storage) Text;
  return *text;
}

/// A write to a mapped page raises SIGBUS if the disk is full, so the kernel is asked first.
bool reserveDisk(Range pages) {
  const long result = advisePages(pages, MADV_POPULATE_WRITE);
  return result == 0 || result == -EINVAL;
}

bool makeRoom(size_t bytes) {
  const size_t old = log.pages.size();
  if (log.used + bytes <= old)
    return true;
  const size_t wanted =
      std::min(roundUp(std::max(log.used + bytes, old + old / 2), pageSize), log.limit);
  if (wanted < log.used + bytes)
    return false;
  const Address start = old ? remapPages(log.pages, wanted) : mapPages(wanted);
  if (!start)
    return false;
  log.pages = {start, start + wanted};
  if (!log.isFile || reserveDisk({start + old, start + wanted}))
    return true;
  log.limit = old;
  unmapPages({start + old, log.pages.end});
  log.pages.end = start + old;
  return false;
}

/// The file gets its whole length now, as a hole: later there may be no descriptor to extend it by.
bool mapFile(const File &file) {
  rlimit fileSize{};
  systemCall(SYS_getrlimit, RLIMIT_FSIZE, &fileSize);
  log.limit = roundDown(std::min<size_t>(largestLog, fileSize.rlim_cur), pageSize);
  if (!log.limit || systemCall(SYS_ftruncate, file.descriptor, log.limit) != 0)
    return false;
  const Address start =
      mappedAddress(systemCall(SYS_mmap, 0, pageSize, readWrite, MAP_SHARED, file.descriptor, 0));
  if (!start)
    return false;
  // Without this, the first touch reads ahead megabytes of the hole.
  advisePages({start, start + pageSize}, MADV_RANDOM);
  if (!reserveDisk({start, start + pageSize}))
    return false;
  log.pages = {start, start + pageSize};
  log.isFile = true;
  return true;
}

void countLostChild(const Log &parent) {
  if (!parent.isFile || !parent.lostChildrenPlace)
    return;
  char *count = pointerTo<char>(parent.pages.begin + parent.lostChildrenPlace);
  *count = static_cast<char>(std::min(*count + 1, +'9'));
}

void markAsOriginal() {
  if (!isOriginal && (isOriginal = pointerTo<bool>(mapPages(pageSize))))
    advisePages({addressOf(isOriginal), addressOf(isOriginal) + pageSize}, MADV_WIPEONFORK);
  if (isOriginal)
    *isOriginal = true;
}

} // namespace

bool openLog(bool hasGate) {
  if (!hasGate)
    return true;
  markAsOriginal();
  // Without a file the process reports for itself, as if it were started directly.
  const File file = createRecordsFile();
  if (file && !mapFile(file))
    log = {};
  return static_cast<bool>(file);
}

void reopenLogAfterFork(bool hasGate) {
  const Log parent = log;
  log = {};
  ++generation;
  if (!openLog(hasGate))
    countLostChild(parent);
  unmapPages(parent.pages);
}

bool isUnderGate() { return log.isFile; }

void setProcessPlaces(size_t state, size_t lostChildren) {
  log.statePlace = state;
  log.lostChildrenPlace = lostChildren;
}

void leaveLogIfCopied() {
  if (!log.isFile || !isOriginal || *isOriginal)
    return;
  countLostChild(std::exchange(log, {}));
  ++generation;
}

uint32_t logGeneration() { return generation; }
std::string_view logText() { return {pointerTo<char>(log.pages.begin), log.used}; }

void markProcess(ProcessState state) {
  if (log.statePlace && !log.isLost)
    overwriteInLog(log.statePlace, "\"%s\"", wordFor(state));
  log.isLost |= state == ProcessState::Lost;
}

void overwriteInLog(size_t place, const char *pattern, ...) {
  if (place + changeableWidth > log.used)
    return;
  char value[changeableWidth + 1];
  va_list arguments;
  va_start(arguments, pattern);
  vsnprintf(value, sizeof value, pattern, arguments);
  va_end(arguments);
  std::fill(value + strlen(value), value + changeableWidth, ' ');
  memcpy(pointerTo(log.pages.begin + place), value, changeableWidth);
}

void appendJsonString(Text &text, std::string_view bytes) {
  text.append("\"");
  while (!bytes.empty()) {
    const auto *special = std::find_if(bytes.begin(), bytes.end(), [](unsigned char byte) {
      return byte < 0x20 || byte >= 0x7f || byte == '"' || byte == '\\';
    });
    text.append({bytes.begin(), special});
    if (special == bytes.end())
      break;
    text.format("\\u%04x", static_cast<unsigned char>(*special));
    bytes = {special + 1, bytes.end()};
  }
  text.append("\"");
}

LogRecord::LogRecord(RecordType type) : text(recordText()) {
  text.clear();
  text.append("{\"record\":");
  appendJsonString(text, wordFor(type));
}

void LogRecord::addRaw(Field field, std::string_view json) {
  for (const std::string_view part : {{",\""}, {wordFor(field)}, {"\":"}, json})
    text.append(part);
}

void LogRecord::add(Field field, int64_t number) {
  addRaw(field, "");
  text.format("%ld", number);
}

void LogRecord::add(Field field, std::string_view string) {
  addRaw(field, "");
  appendJsonString(text, string);
}

size_t LogRecord::addChangeable(Field field, const char *json) {
  addRaw(field, "");
  text.format("%-*s", static_cast<int>(changeableWidth), json);
  return text.view().size() - changeableWidth;
}

std::optional<size_t> LogRecord::commit() {
  leaveLogIfCopied();
  text.append("}");
  const std::string_view line = text.view();
  if (log.isLost || text.overflowed() || !makeRoom(line.size() + 1)) {
    markProcess(ProcessState::Lost);
    return {};
  }
  const size_t place = log.used;
  char *end = std::copy(line.begin(), line.end(), pointerTo<char>(log.pages.begin + place));
  // The newline comes last: it is what makes the record count.
  std::atomic_signal_fence(std::memory_order_seq_cst);
  *end = '\n';
  log.used += line.size() + 1;
  return place;
}

} // namespace heapwarden
