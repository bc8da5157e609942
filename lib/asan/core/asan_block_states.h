//===-- asan_block_states.h -------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Every change of a block's state. Each happens under the allocator's lock,
// along with the block's chunk header and its shadow, and does nothing if the
// block is no longer there or no longer in a state that allows it.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_BLOCK_STATES_H
#define ASAN_BLOCK_STATES_H

#include "asan/core/asan_block_kind.h"
#include "asan/core/asan_device_chunk.h"

namespace __asan {

using BlockPredicate = bool (*)(const DeviceBlock &block);

// The frees of HSA.

// To kBeingFreed. Unless the verdict is kUnknown, `before` gets a copy.
DeviceFreeVerdict BeginRuntimeFree(uptr addr, ThreadAndStack free,
                                   DeviceBlock *before);
// The program's free cannot reach the runtime, but the block is no leak either.
void ForgetOrphan(uptr addr, ThreadAndStack free);
// To kOrphaned, for all blocks that are still allocated.
void OrphanAllBlocks(ThreadAndStack shutdown, bool may_leak);

// The frees and pools of HIP.

// Marks a block as the application's.
void SetBlockOrigin(uptr beg, HipOrigin origin, int hip_device);
// From kLive to kFreeCalled, for the block that holds `addr`. Returns false if
// another free came first. `before` gets a copy.
bool CallFree(uptr addr, ThreadAndStack free, DeviceBlock *before,
              StreamId stream = StreamId::kNone);
// Back from there, since the free has failed.
void CancelFree(uptr beg);
// From kFreeCalled to kCached, if `freeing_tid` called the free or is
// kInvalidTid. `after` gets a copy.
bool CacheBlock(uptr beg, u32 freeing_tid, DeviceBlock *after);
// To kLive, for a pool's block that gets a new use. Work that is queued for
// earlier uses may still touch the first `still_used` bytes.
void ReusePoolMemory(uptr beg, uptr size, uptr still_used,
                     ThreadAndStack allocation);
// Some of that work is over.
void LimitPoolMemory(uptr beg, uptr still_used);
// Moves what a new block has beyond `size` into its right redzone.
void TrimNewBlock(uptr beg, uptr size, ThreadAndStack allocation);

// Adopted blocks: mappings, imports, managed memory and parts of a pool's heap.

// To kReleased. Returns the block's size, or 0 if there is none.
uptr ForgetMapping(DeviceBlockKind kind, uptr beg, ThreadAndStack end);
// To kQuarantined, with the same result.
uptr QuarantineMapping(DeviceBlockKind kind, uptr beg, ThreadAndStack end);
// Puts a block that was released back, into the quarantine.
void QuarantineReleasedBlock(const DeviceBlock &block);
// To kReleased, for the quarantined mappings in the range.
void ForgetEndedMappings(uptr beg, uptr end);
// Drops the block that `copy` was made of, in whatever state it is.
void DropBlock(const DeviceBlock &copy);

// Sets tool_answer, which is not part of the state, for the block that `copy`
// was made of.
void SetBlockAnswer(const DeviceBlock &copy, u8 answer);

// Canaries. The first two set the flag kWatched, and give a copy from before
// that.

bool WatchBlock(uptr beg, BlockPredicate is_wanted, DeviceBlock *before);
// For the highest block that overlaps the range.
bool WatchLastBlock(uptr beg, uptr end, DeviceBlock *before);
// Clears the flag.
void UnwatchFreedBlock(uptr beg);

// Records that the allocator does not hold, and copies of those that it does.

void MarkLive(DeviceBlock *record);
void MarkReserved(DeviceBlock *record);
void MarkReleased(DeviceBlock *record, ThreadAndStack free);
// Lets reports name a released record, as they do the allocator's own.
void AddToHistory(const DeviceBlock &record);

}  // namespace __asan

#endif  // ASAN_BLOCK_STATES_H
