#include "runtime/platform/linux/memory_map.h"

#include "runtime/platform/linux/pages.h"
#include "runtime/platform/text.h"

#include <charconv>

namespace heapwarden {
namespace {

Address hexadecimal(std::string_view digits) {
  Address value = 0;
  std::from_chars(digits.begin(), digits.end(), value, 16);
  return value;
}

/// A line is "begin-end rwxp offset device inode   name"; see proc(5).
Mapping parseMapping(std::string_view line) {
  Mapping mapping;
  mapping.pages.begin = hexadecimal(takeUntil(line, '-'));
  mapping.pages.end = hexadecimal(takeUntil(line, ' '));
  const std::string_view permissions = takeUntil(line, ' ');
  const auto has = [&](char letter) { return permissions.find(letter) != std::string_view::npos; };
  mapping.readable = has('r');
  mapping.writable = has('w');
  mapping.executable = has('x');
  mapping.shared = has('s');
  for (int field = 0; field < 3; ++field)
    takeUntil(line, ' ');
  line.remove_prefix(std::min(line.find_first_not_of(' '), line.size()));
  mapping.name = line;
  return mapping;
}

bool isWhollyMapped(Range pages) {
  return systemCall(SYS_msync, pages.begin, pages.size(), MS_ASYNC) == 0;
}

bool isWhollyFree(Range pages) {
  const long result = systemCall(SYS_mmap, pages.begin, pages.size(), PROT_NONE,
                                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
  if (const Address start = mappedAddress(result))
    unmapPages({start, start + pages.size()});
  return result != -EEXIST;
}

void probe(Range pages, FunctionRef<void(const Mapping &)> visit) {
  if (isWhollyMapped(pages)) {
    for (Address end = pages.begin; pages.begin < pages.end; pages.begin = end) {
      const bool readable = isReadable(end);
      do
        end += pageSize;
      while (end < pages.end && isReadable(end) == readable);
      visit({{pages.begin, end}, readable, readable, false, false, {}});
    }
  } else if (pages.size() > pageSize && !isWhollyFree(pages)) {
    const Address middle = pages.begin + roundDown(pages.size() / 2, pageSize);
    probe({pages.begin, middle}, visit);
    probe({middle, pages.end}, visit);
  }
}

} // namespace

void forEachMapping(FunctionRef<void(const Mapping &)> visit) {
  // /proc/self is the main thread's, which shows nothing once that thread has ended.
  Text text;
  if (!text.appendFile("/proc/thread-self/maps")) {
    const Range all{64 * kibibyte, (Address{1} << addressBits) - pageSize};
    if (!neverProbed.empty())
      probe({all.begin, neverProbed.begin}, visit);
    probe({std::max(all.begin, neverProbed.end), all.end}, visit);
    return;
  }
  for (std::string_view lines = text.view(); !lines.empty();)
    visit(parseMapping(takeUntil(lines, '\n')));
}

} // namespace heapwarden
