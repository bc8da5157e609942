// Slots whose sizes are powers of two are cut from arenas that are never
// unmapped, and are reused through one list for each size.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "driver/private_heap.h"

#include "driver/system.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>

namespace sim::heap {
namespace {

constexpr unsigned addressBits = 47;
constexpr uint64_t granule = alignof(std::max_align_t);
constexpr uint64_t largestRequest = uint64_t{1} << 40;
constexpr uint64_t firstArenaSize = uint64_t{1} << 20;
/// Arenas double up to this size, so that there are few to search.
constexpr uint64_t largestArenaSize = uint64_t{1} << 30;
/// A free slot of this size or more gives its pages back.
constexpr uint64_t largeSlotSize = uint64_t{4} << 20;

/// Lies at the start of its own mapping.
struct alignas(granule) Arena {
  Arena *older;
  uint64_t size;
  std::atomic<uint64_t> used;
};

/// Lies just in front of a block.
struct alignas(granule) Header {
  uint64_t slot;
  uint64_t slotSize;
};

/// A stack of slots, each of which holds the address of the next.
class FreeList {
public:
  void push(uint64_t slot) {
    Top top = top_.load();
    do
      link(slot).store(top.slot());
    while (!top_.compare_exchange_weak(top, top.changedTo(slot)));
  }

  /// Zero if there is none.
  uint64_t pop() {
    Top top = top_.load();
    while (top.slot() &&
           !top_.compare_exchange_weak(top, top.changedTo(link(top.slot())))) {
    }
    return top.slot();
  }

private:
  /// The count makes an exchange fail if the slot has left and come back.
  struct Top {
    static constexpr unsigned slotBits =
        addressBits - std::countr_zero(granule);
    static constexpr unsigned countBits = 64 - slotBits;

    uint64_t granules : slotBits;
    uint64_t changes : countBits;

    uint64_t slot() const { return granules * granule; }
    Top changedTo(uint64_t slot) const {
      return {slot / granule, changes + uint64_t{1}};
    }
  };

  static std::atomic_ref<uint64_t> link(uint64_t slot) {
    return std::atomic_ref(*pointerAt<uint64_t>(slot));
  }

  alignas(uint64_t) std::atomic<Top> top_{};
};

constinit std::atomic<Arena *> newestArena = nullptr;
constinit std::array<FreeList, addressBits> freeLists;

FreeList &freeList(uint64_t slotSize) {
  return freeLists[std::countr_zero(slotSize)];
}

uint64_t cutFromNewArena(uint64_t slotSize, uint64_t usualSize) {
  const uint64_t used = sizeof(Arena) + slotSize;
  const uint64_t size = std::max(wholePages(used), usualSize);
  void *start = systemMmap(nullptr, size, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED)
    return 0;
  auto *arena = new (start) Arena{newestArena, size, used};
  while (!newestArena.compare_exchange_weak(arena->older, arena)) {
  }
  return addressOf(arena + 1);
}

uint64_t cutSlot(uint64_t slotSize) {
  uint64_t total = 0;
  for (Arena *arena = newestArena; arena; arena = arena->older) {
    for (uint64_t used = arena->used; slotSize <= arena->size - used;)
      if (arena->used.compare_exchange_weak(used, used + slotSize))
        return addressOf(arena) + used;
    total += arena->size;
  }
  return cutFromNewArena(slotSize,
                         std::clamp(total, firstArenaSize, largestArenaSize));
}

const Header &headerOf(const void *block) {
  return static_cast<const Header *>(block)[-1];
}

} // namespace

void *allocate(size_t size, size_t alignment) {
  if (size > largestRequest || alignment > largestRequest)
    return nullptr;
  // The room for aligning the block holds its header too.
  alignment = std::max(alignment, sizeof(Header));
  const uint64_t slotSize =
      std::bit_ceil(std::max<size_t>(size, 1) + alignment);
  uint64_t slot = freeList(slotSize).pop();
  if (!slot)
    slot = cutSlot(slotSize);
  if (!slot)
    return nullptr;
  const uint64_t block = (slot + alignment) & ~(alignment - 1);
  new (pointerAt(block - sizeof(Header))) Header{slot, slotSize};
  return pointerAt(block);
}

void release(void *block) {
  const auto [slot, slotSize] = headerOf(block);
  if (slotSize >= largeSlotSize)
    syscall(SYS_madvise, wholePages(slot), slotSize - pageSize, MADV_DONTNEED);
  freeList(slotSize).push(slot);
}

size_t usableSize(const void *block) {
  const Header &header = headerOf(block);
  return header.slot + header.slotSize - addressOf(block);
}

bool overlaps(uint64_t begin, uint64_t end) {
  for (const Arena *arena = newestArena; arena; arena = arena->older)
    if (begin < addressOf(arena) + arena->size && addressOf(arena) < end)
      return true;
  return false;
}

} // namespace sim::heap
