#include "runtime/platform/text.h"

#include "runtime/platform/linux/system_call.h"

#include <cstdarg>
#include <cstdio>
#include <cstring>
#include <unistd.h>

namespace heapwarden {

void Text::append(std::string_view more) {
  if (!more.empty() && characters.resize(characters.size() + more.size()))
    memcpy(characters.end() - more.size(), more.data(), more.size());
}

void Text::format(const char *pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  const size_t length = vsnprintf(nullptr, 0, pattern, arguments);
  va_end(arguments);
  if (!characters.resize(characters.size() + length + 1))
    return;
  va_start(arguments, pattern);
  vsnprintf(characters.end() - length - 1, length + 1, pattern, arguments);
  va_end(arguments);
  characters.pop();
}

bool Text::appendFile(const char *path) {
  const File file(path);
  for (long count = file ? 1 : -1; count != 0;) {
    const size_t filled = characters.size();
    if ((count < 0 && count != -EINTR) || !characters.resize(filled + pageSize))
      return false;
    count = file.read(&characters[filled], pageSize);
    characters.resize(filled + std::max(count, 0L));
  }
  return true;
}

const char *Text::terminated() {
  if (!characters.push('\0'))
    return "";
  characters.pop();
  return characters.begin();
}

bool writeAll(long descriptor, std::string_view text) {
  while (!text.empty()) {
    const long count = systemCall(SYS_write, descriptor, text.data(), text.size());
    if (count < 0 && count != -EINTR)
      return false;
    text.remove_prefix(std::max(count, 0L));
  }
  return true;
}

void warn(const char *pattern, ...) {
  char line[512] = "heapwarden: ";
  const size_t prefix = strlen(line);
  va_list arguments;
  va_start(arguments, pattern);
  vsnprintf(line + prefix, sizeof line - prefix, pattern, arguments);
  va_end(arguments);
  const size_t length = strlen(line);
  line[length] = '\n';
  writeAll(STDERR_FILENO, {line, length + 1});
}

} // namespace heapwarden
