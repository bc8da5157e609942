//===-- asan_vram_cost.cpp ------------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Estimates how much VRAM the redzones and the quarantine take, by modelling
// ROCr's allocator. ROCr carves small blocks from chunks of kHsaVramBlockSize,
// and counts a chunk as free once it is empty. Larger blocks take whole chunks.
//
//===----------------------------------------------------------------------===//
#include "asan/core/asan_vram_cost.h"

#include "asan/core/asan_device_chunk.h"
#include "sanitizer_common/sanitizer_address_map.h"
#include "sanitizer_common/sanitizer_amdgpu_topology.h"
#include "sanitizer_common/sanitizer_record_pool.h"

namespace __asan {

namespace {
struct VramChunk {
  uptr beg;
  uptr live, quarantined;

  uptr HeldBytes() const {
    return quarantined && !live ? kHsaVramBlockSize : 0;
  }
};
}  // namespace

static RecordPool<VramChunk> chunk_records;
static AddressMap<VramChunk> chunks;
static atomic_uintptr_t held_bytes[kDeviceIdCount],
    padding_bytes[kDeviceIdCount], wasted_bytes[kDeviceIdCount], guarded_blocks;

static constexpr uptr kTolerablePercent = 3;

// The writers hold the allocator's lock.
static void Add(atomic_uintptr_t *count, uptr amount) {
  atomic_store_relaxed(count, atomic_load_relaxed(count) + amount);
}

static bool SharesChunk(const DeviceBlock &block) {
  return block.MemorySize() < kHsaVramBlockSize &&
         AmdgpuMemFuncs::IsInterchangeable(block.source);
}

static void CountInChunk(const DeviceBlock &block, sptr live,
                         sptr quarantined) {
  const uptr beg = RoundDownTo(block.beg, kHsaVramBlockSize);
  VramChunk *chunk = chunks.Floor(beg);
  if (!chunk || chunk->beg != beg) {
    chunk = chunk_records.Allocate();
    *chunk = {beg, 0, 0};
    chunks.Insert(beg, chunk);
  }
  const uptr before = chunk->HeldBytes();
  chunk->live += live;
  chunk->quarantined += quarantined;
  Add(&held_bytes[block.source.device], chunk->HeldBytes() - before);
  if (!chunk->live && !chunk->quarantined) {
    chunks.Erase(beg);
    chunk_records.Free(chunk);
  }
}

// The VRAM that each of many packed allocations of this size takes.
static uptr PackedSize(uptr size) {
  size = RoundUpTo(size, GetPageSizeCached());
  return size < kHsaVramBlockSize
             ? kHsaVramBlockSize / (kHsaVramBlockSize / size)
             : RoundUpTo(size, kHsaVramBlockSize);
}

PaddingCost CostOfPadding(const DeviceBlock &block) {
  DeviceSource plain = block.source;
  plain.is_unpacked = false;
  const uptr requested = block.size + block.slack;
  const uptr bare = AmdgpuMemFuncs::IsInterchangeable(plain)
                        ? PackedSize(requested)
                        : RoundUpTo(requested, GetPageSizeCached());
  const uptr padded = AmdgpuMemFuncs::IsInterchangeable(block.source)
                          ? PackedSize(block.MemorySize())
                          : block.MemorySize();
  const uptr bytes = padded - Min(padded, bare);
  const uptr redzones =
      block.MemorySize() - RoundUpTo(requested, GetPageSizeCached());
  return {bytes, bytes > redzones + bare / 100 * kTolerablePercent ? bytes : 0};
}

PaddingCost CostOfLivePadding(DeviceId device) {
  return {atomic_load_relaxed(&padding_bytes[device]),
          atomic_load_relaxed(&wasted_bytes[device])};
}

uptr RedzoneBudget(DeviceId device) {
  return GetAmdgpuTopology().VramSize(device) / 100 *
         flags()->device_redzone_max_percent;
}

uptr GuardedBlockCount() { return atomic_load_relaxed(&guarded_blocks); }

void CountLiveBlock(const DeviceBlock &block, sptr change) {
  if (block.source.device >= kHostDevice)
    return;
  const PaddingCost cost = CostOfPadding(block);
  Add(&padding_bytes[block.source.device], change * cost.bytes);
  Add(&wasted_bytes[block.source.device], change * cost.wasted_bytes);
  if (block.guards)
    Add(&guarded_blocks, change);
  if (SharesChunk(block))
    CountInChunk(block, change, 0);
}

void CountQuarantinedBlock(const DeviceBlock &block, sptr change) {
  if (block.guards)
    Add(&guarded_blocks, change);
  if (SharesChunk(block))
    return CountInChunk(block, 0, change);
  const uptr bytes = AmdgpuMemFuncs::IsInterchangeable(block.source)
                         ? RoundUpTo(block.MemorySize(), kHsaVramBlockSize)
                         : block.MemorySize();
  Add(&held_bytes[block.source.device], change * bytes);
}

uptr BytesHeldByQuarantine(DeviceId device) {
  return device < kHostDevice ? atomic_load_relaxed(&held_bytes[device]) : 0;
}

}  // namespace __asan
