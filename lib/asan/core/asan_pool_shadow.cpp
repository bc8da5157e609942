//===-- asan_pool_shadow.cpp ----------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Writes the shadow and the bounds of the blocks that HIP's pools keep and
// reuse, and remembers the blocks whose poison has been put off.
//
//===----------------------------------------------------------------------===//

#include "asan/core/asan_pool_shadow.h"

#include "asan/asan_mapping.h"
#include "asan/core/asan_bounds_table.h"
#include "asan/core/asan_device_chunk.h"
#include "asan/core/asan_freed_shadow.h"
#include "asan/core/asan_gpu_memory_only.h"
#include "asan/core/asan_pieces.h"
#include "sanitizer_common/sanitizer_address_map.h"
#include "sanitizer_common/sanitizer_record_pool.h"

namespace __asan {

namespace {
// A block whose shadow we have cleared, and not poisoned since.
struct BlankBlock {
  uptr beg;
  uptr usable;
};
}  // namespace

// From this size on, ASan clears shadow with system calls.
static constexpr uptr kSmallestLateBlock = 512 << 10;
// A program that waits often gains nothing from late poison, so the first
// blocks after each wait get theirs at once.
static constexpr uptr kPromptBlocks = 32;

static RecordPool<BlankBlock> blank_records;
static AddressMap<BlankBlock> blank_blocks;
// The large blocks that were reused since the last WriteLatePoison().
static atomic_uintptr_t reuse_count;
static bool forbids_late_poison;

static BlankBlock *FindBlank(const DeviceBlock &block) {
  BlankBlock *blank = atomic_load_relaxed(&reuse_count) > kPromptBlocks
                          ? blank_blocks.Floor(block.beg)
                          : nullptr;
  return blank && blank->beg == block.beg ? blank : nullptr;
}

static void AddBlank(const DeviceBlock &block) {
  BlankBlock *blank = blank_records.Allocate();
  blank->beg = block.beg;
  blank_blocks.Insert(block.beg, blank);
}

static void Erase(BlankBlock *blank) {
  blank_blocks.Erase(blank->beg);
  blank_records.Free(blank);
}

void DropLatePoison(const DeviceBlock &block) {
  if (BlankBlock *blank = FindBlank(block))
    Erase(blank);
}

static uptr ShadowedCapacity(const DeviceBlock &block) {
  return RoundUpTo(block.size + block.slack, ASAN_SHADOW_GRANULARITY);
}

// Only `reach` bytes are poisoned, so that a small allocation which reuses a
// huge block does not pay for the whole block's shadow.
static void WriteRedzone(const DeviceBlock &block, uptr usable) {
  const uptr reach = RoundUpTo(Max(flags()->device_redzone, 64 << 10),
                               ASAN_SHADOW_GRANULARITY);
  const uptr whole = RoundDownTo(usable, ASAN_SHADOW_GRANULARITY);
  if (whole >= ShadowedCapacity(block))
    return;
  PoisonPartOfGranule(block.beg + whole, usable - whole,
                      kAsanHeapLeftRedzoneMagic);
  const uptr rest = whole + ASAN_SHADOW_GRANULARITY;
  if (rest < ShadowedCapacity(block))
    PoisonGpuShadow(block.beg + rest,
                    Min(ShadowedCapacity(block) - rest, reach),
                    kAsanHeapLeftRedzoneMagic);
}

// At most the quarantine's size is poisoned, as for blocks that we keep
// ourselves.
static void WriteFreedBody(const DeviceBlock &block) {
  if (const uptr limit = DeviceQuarantineLimit())
    PoisonAsFreed(block.beg,
                  Min(RoundUpTo(block.size, ASAN_SHADOW_GRANULARITY), limit));
}

void PoisonBeyond(const DeviceBlock &block, uptr usable) {
  UpdateBounds(block, usable);
  if (BlankBlock *blank = FindBlank(block))
    blank->usable = usable;
  else
    WriteRedzone(block, usable);
}

// Whether the program, a kernel or one of the program's own pools may have
// written to the block's shadow.
static bool MayHaveOthersPoison(const DeviceBlock &block) {
  const BoundsRecord *record = FindBoundsRecord(block.beg);
  return (block.flags & DeviceBlock::kUserPoisoned) || HasOwnPools() ||
         (record && record->has_poison);
}

void PoisonReusedDeviceBlock(const DeviceBlock &block, uptr usable) {
  const bool is_clear = FindBlank(block) && !MayHaveOthersPoison(block);
  EndPoolsIn(block);
  if (!is_clear)
    ClearShadowOfBlock(block.beg, ShadowedCapacity(block));
  ClearPoisonInBounds(block);
  const bool is_late =
      ShadowedCapacity(block) >= kSmallestLateBlock && !forbids_late_poison &&
      atomic_fetch_add(&reuse_count, 1, memory_order_relaxed) >= kPromptBlocks;
  if (!is_late)
    DropLatePoison(block);
  else if (!FindBlank(block))
    AddBlank(block);
  PoisonBeyond(block, usable);
}

void PoisonCachedDeviceBlock(const DeviceBlock &block) {
  // Pools that end here leave their poison behind.
  if (HasOwnPools())
    DropLatePoison(block);
  EndPoolsIn(block);
  UpdateBounds(block, block.size);
  if (!FindBlank(block))
    WriteFreedBody(block);
}

void WriteLatePoison() {
  if (LIKELY(!atomic_load_relaxed(&reuse_count)))
    return;
  GetDeviceAllocator().WithLock([](const auto &registry) {
    while (BlankBlock *blank = blank_blocks.Floor(~uptr{0})) {
      const DeviceBlock &block = *registry.Find(blank->beg);
      WriteRedzone(block, blank->usable);
      if (block.state == DeviceBlock::kCached)
        WriteFreedBody(block);
      Erase(blank);
    }
    atomic_store_relaxed(&reuse_count, 0);
  });
}

void ForbidLatePoison() {
  WithAllocatorLock([] { forbids_late_poison = true; });
  WriteLatePoison();
}

}  // namespace __asan
