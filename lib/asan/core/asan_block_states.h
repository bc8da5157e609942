//===-- asan_block_states.h -------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The functions that change a device block's state. Each takes the allocator's
// lock and also updates the block's chunk header and shadow. It does nothing if
// the block is gone, or is in a state that does not allow the change.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_BLOCK_STATES_H
#define ASAN_BLOCK_STATES_H

#include "asan/core/asan_block_kind.h"
#include "asan/core/asan_device_chunk.h"

namespace __asan {

using BlockPredicate = bool (*)(const DeviceBlock &block);

// Frees through HSA, and the runtime's shutdown.

// Moves the block at `addr` to kBeingFreed. Unless the verdict is kUnknown,
// `before` gets a copy of the block as it was.
DeviceFreeVerdict BeginRuntimeFree(uptr addr, ThreadAndStack free,
                                   DeviceBlock *before);
// Records a free that cannot be forwarded, because the block's runtime has shut
// down or is doing so. The block is then not reported as a leak.
void ForgetOrphan(uptr addr, ThreadAndStack free);
// Moves all blocks that are still allocated to kOrphaned.
void OrphanAllBlocks(ThreadAndStack shutdown, bool may_leak);

// Frees through HIP, and HIP's memory pools.

// Marks a block as the application's.
void SetBlockOrigin(uptr beg, HipOrigin origin, int hip_device);
// Moves the block that holds `addr` from kLive to kFreeCalled. Returns false if
// there is no such block, or another free came first. `before` gets a copy of
// the block as it was.
bool CallFree(uptr addr, ThreadAndStack free, DeviceBlock *before,
              StreamId stream = StreamId::kNone);
// Undoes CallFree() when HIP's free has failed.
void CancelFree(uptr beg);
// Moves the block from kFreeCalled to kCached, if the thread `freeing_tid`
// called the free. kInvalidTid matches any thread. `after` gets a copy.
bool CacheBlock(uptr beg, u32 freeing_tid, DeviceBlock *after);
// Moves a block that HIP's pool hands out again to kLive. Work that is queued
// for its earlier uses may still touch the first `still_used` bytes.
void ReusePoolMemory(uptr beg, uptr size, uptr still_used,
                     ThreadAndStack allocation);
// Lowers `still_used` of a reused block once some of the queued work is done.
void LimitPoolMemory(uptr beg, uptr still_used);
// Shrinks a new block to `size` bytes. The rest joins its right redzone.
void TrimNewBlock(uptr beg, uptr size, ThreadAndStack allocation);

// Adopted blocks, which our allocator tracks but did not allocate: mappings,
// imports, managed memory and parts of a pool's heap.

// Moves the block to kReleased. Returns its size, or 0 if no block of this kind
// starts at `beg`.
uptr ForgetMapping(DeviceBlockKind kind, uptr beg, ThreadAndStack end);
// Like ForgetMapping(), but moves the block to kQuarantined.
uptr QuarantineMapping(DeviceBlockKind kind, uptr beg, ThreadAndStack end);
// Adds a released block to the registry again, as a quarantined one.
void QuarantineReleasedBlock(const DeviceBlock &block);
// Moves the quarantined mappings in the range to kReleased.
void ForgetEndedMappings(uptr beg, uptr end);
// Removes the block that `copy` was made from, whatever its state.
void DropBlock(const DeviceBlock &copy);

// Sets tool_answer of the block that `copy` was made from. This is not a change
// of state.
void SetBlockAnswer(const DeviceBlock &copy, u8 answer);

// The flag kWatched marks blocks that have canaries. WatchBlock() and
// WatchLastBlock() set it, and give `before` a copy of the block as it was.

bool WatchBlock(uptr beg, BlockPredicate is_wanted, DeviceBlock *before);
// Sets the flag on the highest block that overlaps the range.
bool WatchLastBlock(uptr beg, uptr end, DeviceBlock *before);
// Clears the flag, unless the block is still allocated.
void UnwatchFreedBlock(uptr beg);

// These change a record outside the registry: one that is kept in another
// table, or a copy.

void MarkLive(DeviceBlock *record);
void MarkReserved(DeviceBlock *record);
void MarkReleased(DeviceBlock *record, ThreadAndStack free);
// Adds a released record to the allocator's history, so that reports can name
// it.
void AddToHistory(const DeviceBlock &record);

}  // namespace __asan

#endif  // ASAN_BLOCK_STATES_H
