//===-- asan_hip_pools.cpp ------------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Tracks the state of each block of hipMallocAsync as it is freed in stream
// order and reused by its pool.
//
//===----------------------------------------------------------------------===//

#include "asan/hip/asan_hip_pools.h"

#include "asan/asan_poisoning.h"
#include "asan/check/asan_canary.h"
#include "asan/core/asan_block_kind.h"
#include "asan/core/asan_block_states.h"
#include "asan/core/asan_blocks.h"
#include "asan/core/asan_hip_calls.h"
#include "asan/core/asan_pool_shadow.h"
#include "asan/core/asan_stream_id.h"
#include "asan/core/asan_table.h"
#include "asan/hip/asan_hip_queued_frees.h"

namespace __asan {

namespace {

// The frees of one block that their streams have not reached yet. They may be
// reached in any order: HIP also reuses a block in the stream that allocated
// it, without waiting for the stream that freed it.
struct QueuedFrees {
  uptr key;
  uptr count;
  uptr still_used;   // The largest size that any of these owners may still use.
  u64 first_serial;  // Lower serials were for an earlier block at this address.
  // The serial of the latest owner's free, or 0 if that free is not queued.
  u64 last_serial;
  bool has_owner;  // The block was allocated again after the last free.
};

struct UncheckedBlock {
  uptr key;
};

}  // namespace

static RecordTable<QueuedFrees> queued;
// The blocks whose canaries FillCachedPoolBlocks() has yet to check: those that
// have become cached, and those that a pool has released during a wait.
static RecordTable<UncheckedBlock> unfilled, released;
static u64 last_serial SANITIZER_GUARDED_BY(queued);

// Moves the block to kCached. Its canaries are planted later, by
// FillCachedPoolBlocks(), since we must not wait for a copy under a lock.
static void Cache(uptr beg, u32 freeing_tid) {
  DeviceBlock block;
  if (!CacheBlock(beg, freeing_tid, &block) ||
      OriginOf(block) != HipOrigin::kPool ||
      !(block.flags & DeviceBlock::kWatched))
    return;
  const TableLock lock(&unfilled);
  unfilled.FindOrAdd(beg);
}

// Retires the block's canaries. kWatched stays set, so that no other thread
// plants new ones.
static void TakeCanariesFrom(uptr beg) {
  DeviceBlock old;
  if (WatchBlock(beg, IsAllocatedFromPool, &old) &&
      (old.flags & DeviceBlock::kWatched))
    RetireCanaries(old);
}

void ReusePoolBlock(const void *ptr, uptr size, ThreadAndStack allocation) {
  const uptr beg = reinterpret_cast<uptr>(ptr);
  TakeCanariesFrom(beg);
  const TableLock lock(&queued);
  QueuedFrees *frees = queued.Find(beg);
  if (frees) {
    frees->has_owner = true;
    frees->last_serial = 0;
  }
  ReusePoolMemory(beg, size, frees ? frees->still_used : 0, allocation);
}

static void FinishPoolFree(uptr beg, u64 serial) {
  const TableLock lock(&queued);
  QueuedFrees *frees = queued.Find(beg);
  if (!frees || serial < frees->first_serial)
    return;
  if (serial == frees->last_serial)
    frees->last_serial = 0;
  if (--frees->count)
    return;
  LimitPoolMemory(beg, 0);
  if (!frees->has_owner)
    Cache(beg, kInvalidTid);
  queued.Erase(frees);
}

void QueuePoolFree(const DeviceBlock &block, HipStream stream) {
  u64 serial;
  {
    const TableLock lock(&queued);
    QueuedFrees *frees = queued.FindOrAdd(block.beg);
    serial = frees->last_serial = ++last_serial;
    if (!frees->count++)
      frees->first_serial = serial;
    frees->still_used = Max(frees->still_used, block.size);
    frees->has_owner = false;
  }
  FinishInStreamOrder(stream, {FinishPoolFree, block.beg, serial});
  PollStream(stream, /*follows_own_work=*/true);
}

bool AwaitsQueuedFrees(uptr addr) {
  DeviceBlock block;
  if (!GetDeviceAllocator().Find(addr, &block) || !IsAllocatedFromPool(block))
    return false;
  const TableLock lock(&queued);
  const QueuedFrees *frees = queued.Find(block.beg);
  return frees && (!frees->has_owner || frees->still_used > block.size);
}

bool HasQueuedFrees(uptr beg) {
  const TableLock lock(&queued);
  return queued.Find(beg);
}

void FinishCachedFree(uptr beg, ThreadAndStack free) {
  const bool has_waited = !HipIsAtLeast(7);
  const TableLock lock(&queued);
  DeviceBlock block;
  if (!GetDeviceAllocator().Find(beg, &block) ||
      block.state != DeviceBlock::kFreeCalled ||
      GetDeviceChunkEnd(block).tid != free.tid)
    return;
  // From HIP 7 on the free does not wait for the device, so earlier owners'
  // work may still be queued.
  QueuedFrees *frees = queued.Find(beg);
  if (frees && !has_waited) {
    frees->has_owner = false;
    return;
  }
  queued.Erase(frees);
  Cache(beg, free.tid);
}

static void CheckCanariesOfAll(RecordTable<UncheckedBlock> *blocks) {
  while (UNLIKELY(!blocks->IsEmpty())) {
    uptr beg;
    {
      const TableLock lock(blocks);
      UncheckedBlock *block = blocks->Floor(~uptr{0});
      if (!block)
        return;
      beg = block->key;
      blocks->Erase(block);
    }
    CheckCanariesOfCachedBlock(beg);
  }
}

void FillCachedPoolBlocks() {
  PollStreamMarkers();
  WriteLatePoison();
  // The job for a cached block also compares the released ones.
  CheckCanariesOfAll(&unfilled);
  CheckCanariesOfAll(&released);
}

bool LeaveCanariesToWait(const DeviceBlock &block) {
  const ScopedHipCall *call = ScopedHipCall::Current();
  if (block.state != DeviceBlock::kCached || !call || !call->waits())
    return false;
  const TableLock lock(&released);
  released.FindOrAdd(block.beg);
  return true;
}

void ForgetPoolBlock(uptr beg) {
  const TableLock queued_lock(&queued), unfilled_lock(&unfilled);
  queued.Erase(queued.Find(beg));
  unfilled.Erase(unfilled.Find(beg));
}

bool FindFreeQueuedOn(HipStream stream, uptr addr, DeviceBlock *block) {
  if (LIKELY(queued.IsEmpty()) || !GetDeviceAllocator().Find(addr, block) ||
      OriginOf(*block) != HipOrigin::kPool || !block->FreeWasCalled())
    return false;
  if (StreamOfFree(*block) != IdentifyStream(stream))
    return false;
  const TableLock lock(&queued);
  const QueuedFrees *frees = queued.Find(block->beg);
  if (!frees || !frees->last_serial)
    return false;
  MarkReleased(block, GetDeviceChunkEnd(*block));
  return true;
}

}  // namespace __asan
