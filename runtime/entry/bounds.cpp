// The checks of --bounds. access_abi.h describes the arguments.
#include "runtime/check/library_call.h"
#include "runtime/include/heapwarden/access_abi.h"

using namespace heapwarden;

namespace {

/// Bad writes go here, so that they trample no neighbour.
alignas(64) char writeSink[64 * kibibyte];

struct PointerAccess {
  PointerAccess(const volatile void *pointer, const volatile void *base, unsigned long how)
      : pointer(addressOf(pointer)),
        base(how & __heapwarden_how_has_base ? addressOf(base) : addressOf(pointer)), how(how) {}

  size_t offset() const { return how >> __heapwarden_how_offset_shift; }
  size_t size() const { return static_cast<uint32_t>(how) >> __heapwarden_how_size_shift; }
  Range bytes() const { return {pointer + offset(), pointer + offset() + size()}; }

  bool fits(const Block &block) const {
    const size_t start = bytes().begin - block.user;
    return block.record.inUse() && start <= block.size && size() <= block.size - start;
  }

  Address pointer;
  Address base;
  unsigned long how;
};

/// The pointer to use for an access that does not fit its base's block.
[[gnu::cold, gnu::noinline]] Address judgeMisfit(Address pointer, Address base, unsigned long how,
                                                 const char *site, Caller caller) {
  const PointerAccess access(pointerTo(pointer), pointerTo(base), how);
  const Block block = blockAt(base);
  // Code that indexes from 1, or from any other origin, keeps a base that is outside its array.
  const bool baseIsInBlock = block.record.inUse() && base - block.user <= block.size;
  if (!baseIsInBlock && access.fits(blockAt(access.bytes().begin)))
    return pointer;
  if (access.size() == 0 && !baseIsInBlock)
    return pointer;

  const bool writes = how & __heapwarden_how_write;
  reportFirstAccess(
      base, {access.bytes(), writes ? Access::Write : Access::Read, SeenBy::Bounds, site}, caller);
  // The access keeps its alignment in the sink.
  const size_t misalignment = access.bytes().begin % 64;
  if (!writes || misalignment + access.size() > sizeof writeSink)
    return pointer;
  return addressOf(writeSink) + misalignment - access.offset();
}

/// The window in which the pointer may lie from `first` to `last`.
__heapwarden_window windowOver(Address first, Address last) { return {-first, last - first + 1}; }

[[gnu::always_inline]] inline __heapwarden_window
windowFor(const PointerAccess &access, const Block &block, const char *site, Caller caller) {
  if (!block && (access.how & __heapwarden_how_fixed_base))
    return {0, unlimited};
  // A base that moves may reach the heap later on.
  if (!block)
    return windowOver(roundDown(std::min(access.base, access.pointer), pageSize),
                      std::max(access.base, access.pointer) | (pageSize - 1));
  if (access.fits(block)) [[likely]]
    return windowOver(block.user - access.offset(),
                      block.user + block.size - access.size() - access.offset());
  return {-judgeMisfit(access.pointer, access.base, access.how, site, caller), 0};
}

} // namespace

HEAPWARDEN_HOOK void *__heapwarden_access(const volatile void *pointer, const volatile void *base,
                                          unsigned long how, const char *site) {
  const PointerAccess access(pointer, base, how);
  const Block block = blockAt(access.base);
  if (!block || access.fits(block)) [[likely]]
    return pointerTo(access.pointer);
  return pointerTo(judgeMisfit(access.pointer, access.base, how, site, thisCaller()));
}

HEAPWARDEN_HOOK __heapwarden_window __heapwarden_refill(const volatile void *pointer,
                                                        const volatile void *base,
                                                        unsigned long how, const char *site) {
  const PointerAccess access(pointer, base, how);
  return windowFor(access, blockAt(access.base), site, thisCaller());
}

HEAPWARDEN_HOOK __heapwarden_watch __heapwarden_rewatch(const volatile void *pointer,
                                                        const volatile void *base,
                                                        unsigned long how, const char *site) {
  // Records are never unmapped, so the program may look at one after its block is gone.
  static_assert(sizeof(RecordSlot) == sizeof(unsigned long));
  static constexpr unsigned long noRecord = 0;
  const PointerAccess access(pointer, base, how);
  const Block block = blockAt(access.base);
  const __heapwarden_window window = windowFor(access, block, site, thisCaller());
  if (!block)
    return {window, &noRecord, noRecord};
  return {window, reinterpret_cast<const unsigned long *>(block.slot), block.record.word};
}
