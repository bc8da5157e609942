//===-- asan_quarantine_cost.cpp ------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// ROCr carves small blocks from chunks of kHsaVramBlockSize, and counts a chunk
// as free once nothing is left in it. Larger blocks take whole chunks.
//
//===----------------------------------------------------------------------===//

#include "asan/core/asan_quarantine_cost.h"

#include "asan/core/asan_device_chunk.h"
#include "sanitizer_common/sanitizer_address_map.h"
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
static atomic_uintptr_t held_bytes[kDeviceIdCount];

static void AddHeldBytes(DeviceId device, uptr bytes) {
  atomic_store_relaxed(&held_bytes[device],
                       atomic_load_relaxed(&held_bytes[device]) + bytes);
}

static bool SharesChunk(const DeviceBlock &block) {
  return block.RealSize() < kHsaVramBlockSize &&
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
  AddHeldBytes(block.source.device, chunk->HeldBytes() - before);
  if (!chunk->live && !chunk->quarantined) {
    chunks.Erase(beg);
    chunk_records.Free(chunk);
  }
}

void CountLiveBlock(const DeviceBlock &block, sptr change) {
  if (SharesChunk(block))
    CountInChunk(block, change, 0);
}

void CountQuarantinedBlock(const DeviceBlock &block, sptr change) {
  if (SharesChunk(block))
    return CountInChunk(block, 0, change);
  const uptr bytes = AmdgpuMemFuncs::IsInterchangeable(block.source)
                         ? RoundUpTo(block.RealSize(), kHsaVramBlockSize)
                         : block.RealSize();
  AddHeldBytes(block.source.device, change * bytes);
}

uptr BytesHeldByQuarantine(DeviceId device) {
  return device < kHostDevice ? atomic_load_relaxed(&held_bytes[device]) : 0;
}

}  // namespace __asan
