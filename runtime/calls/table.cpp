// Makes the callees and wrappers of table.def.
#include "runtime/calls/arguments.h"
#include "runtime/calls/copying.h"
#include "runtime/calls/shortcuts.h"
#include "runtime/calls/stale_poison.h"

#include <array>
#include <climits>
#include <ctime>
#include <dirent.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <poll.h>
#include <pthread.h>
#include <pwd.h>
#include <regex.h>
#include <semaphore.h>
#include <string_view>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/statvfs.h>
#include <sys/sysinfo.h>
#include <sys/time.h>
#include <sys/times.h>
#include <sys/utsname.h>
#include <termios.h>
#include <utime.h>

namespace heapwarden::calls {
namespace {

template <const Callee &callee, auto check>
[[gnu::noinline]] auto wrapper(Word first, Word second, Word third, Word fourth, Word fifth,
                               Word sixth) {
  Call call{
      {first, second, third, fourth, fifth, sixth}, callee.row->name, callee.next, thisCaller()};
  return check(call);
}

template <size_t> using Named = Word;

template <const Callee &callee, auto check, class Leading> struct Variadic;
template <const Callee &callee, auto check, size_t... index>
struct Variadic<callee, check, std::index_sequence<index...>> {
  static Word wrapper(Named<index>... leading, Word format, ...) {
    va_list rest;
    va_start(rest, format);
    Call call{{leading..., format, addressOf(rest)},
              callee.row->name,
              callee.row->partner->next,
              thisCaller()};
    const Word result = check(call);
    va_end(rest);
    return result;
  }
};

template <size_t size> consteval std::array<char, size> nameInSource(const char (&symbol)[size]) {
  std::string_view name = symbol;
  for (const std::string_view prefix : {"__isoc99_", "__isoc23_", "__xpg_", "__"})
    name.remove_prefix(name.starts_with(prefix) ? prefix.size() : 0);
  for (const std::string_view suffix : {"_chk", "_2"})
    name.remove_suffix(name.ends_with(suffix) ? suffix.size() : 0);
  std::array<char, size> text{};
  std::copy(name.begin(), name.end(), text.begin());
  return text;
}

template <auto function> Address addressOfWrapper() { return reinterpret_cast<Address>(function); }

/// A lock in a released block holds a pattern, on which the function might wait for ever.
template <class Lock, class... Argument> Word locks(Call &call) {
  const Address lock = call.words[0];
  if (call.check(lock, sizeof(Lock), Access::Write) == 0 && blockAt(lock))
    return 0;
  return takes<Value, Argument...>(call);
}

template <const Callee &callee, auto careful>
constexpr auto soundMutex = soundLock<pthread_mutex_t, callee, careful>;
template <const Callee &callee, auto careful>
constexpr auto soundRwlock = soundLock<pthread_rwlock_t, callee, careful>;
template <const Callee &callee, auto careful>
constexpr auto soundSpinlock = soundLock<pthread_spinlock_t, callee, careful>;

using _ = Value;
using Wide = wchar_t;
using Mutex = pthread_mutex_t;
using Rwlock = pthread_rwlock_t;
using Spinlock = pthread_spinlock_t;
using Condition = pthread_cond_t;
using Stat = struct stat;
/// The kernel uses one word of a sigset_t.
using Signals = In<uint64_t>;

} // namespace

#define ROW(name, ...)                                                                             \
  extern "C" [[gnu::weak, gnu::visibility("hidden")]] const char heapwardenOrigin_##name[];        \
  extern "C" Callee heapwardenCallee_##name;                                                       \
  constexpr auto nameOf_##name = nameInSource(#name);                                              \
  constexpr Row rowOf_##name{#name, nameOf_##name.data(), heapwardenOrigin_##name, __VA_ARGS__};   \
  constinit Callee heapwardenCallee_##name{heapwardenDetour, 0, nullptr, false, &rowOf_##name};
#define CALL(name, ...)                                                                            \
  [[maybe_unused]] constexpr auto checkOf_##name = __VA_ARGS__;                                    \
  ROW(name, addressOfWrapper<wrapper<heapwardenCallee_##name, checkOf_##name>>, nullptr, nullptr)
#define LIKE(name, other) CALL(name, checkOf_##other)
#define COMMON(name, shortcut, ...)                                                                \
  [[maybe_unused]] constexpr auto checkOf_##name = __VA_ARGS__;                                    \
  ROW(name,                                                                                        \
      addressOfWrapper<                                                                            \
          shortcut<heapwardenCallee_##name, wrapper<heapwardenCallee_##name, checkOf_##name>>>,    \
      nullptr, nullptr)
#define VARIADIC(name, format, partner)                                                            \
  ROW(name,                                                                                        \
      addressOfWrapper<Variadic<heapwardenCallee_##name, checkOf_##partner,                        \
                                std::make_index_sequence<(format)>>::wrapper>,                     \
      nullptr, &heapwardenCallee_##partner)
#define BEFORE(name, ...) ROW(name, nullptr, __VA_ARGS__, nullptr)
#define VERSION_FROM_HERE(version)
#define SHARED_ONLY_FROM_HERE()
#include "runtime/calls/table.def"

} // namespace heapwarden::calls
