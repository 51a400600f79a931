// Calls that bear on what the runtime reserves: the shadow, stack room and released blocks.
#include "runtime/entry/export.h"
#include "runtime/entry/stack_room.h"
#include "runtime/heap/mappings.h"
#include "runtime/heap/shadow.h"
#include "runtime/platform/linux/system_call.h"

#include <sys/mman.h>
#include <sys/resource.h>

using namespace heapwarden;

namespace {

int resultOf(long result) { return static_cast<int>(withErrno(result)); }

int changeLimit(pid_t process, int resource, const rlimit *wanted, rlimit *previous) {
  const bool changesOwn = wanted && (process == 0 || process == processId());
  if (changesOwn && (resource == RLIMIT_AS || resource == RLIMIT_DATA) &&
      wanted->rlim_cur != RLIM_INFINITY) {
    narrowMainStack();
    shortenSealedMappings();
    shrinkShadow();
  }
  const long result = systemCall(SYS_prlimit64, process, resource, wanted, previous);
  if (changesOwn && resource == RLIMIT_STACK && result == 0)
    widenMainStack();
  return resultOf(result);
}

} // namespace

HEAPWARDEN_EXPORT int setrlimit(__rlimit_resource_t resource, const rlimit *wanted) noexcept {
  return changeLimit(0, resource, wanted, nullptr);
}

HEAPWARDEN_EXPORT int setrlimit64(__rlimit_resource_t resource, const rlimit64 *wanted) noexcept {
  return changeLimit(0, resource, reinterpret_cast<const rlimit *>(wanted), nullptr);
}

HEAPWARDEN_EXPORT int prlimit(pid_t process, __rlimit_resource resource, const rlimit *wanted,
                              rlimit *previous) noexcept {
  return changeLimit(process, resource, wanted, previous);
}

HEAPWARDEN_EXPORT int prlimit64(pid_t process, __rlimit_resource resource, const rlimit64 *wanted,
                                rlimit64 *previous) noexcept {
  return changeLimit(process, resource, reinterpret_cast<const rlimit *>(wanted),
                     reinterpret_cast<rlimit *>(previous));
}

/// The runtime's reservations would count against the limit on locked memory, or be made resident,
/// so nothing is locked. The call still fails where the process may lock nothing at all.
HEAPWARDEN_EXPORT int mlockall(int flags) noexcept {
  if (!(flags & (MCL_CURRENT | MCL_FUTURE)) || flags & ~(MCL_CURRENT | MCL_FUTURE | MCL_ONFAULT))
    return resultOf(-EINVAL);
  return resultOf(systemCall(SYS_mlock, 0, 0));
}
