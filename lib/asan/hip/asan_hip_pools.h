//===-- asan_hip_pools.h ----------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Tracks the blocks of hipMallocAsync. HIP's pools keep a freed block and hand
// it out again, whole, for any request that fits, even before the stream has
// reached the free. For HSA the block stays allocated, so its record stays too.
// The record's state, size and stacks, and the shadow, change with each owner.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_HIP_POOLS_H
#define ASAN_HIP_POOLS_H

#include "asan/core/asan_device_chunk.h"
#include "asan/core/asan_hip_types.h"

namespace __asan {

// Gives the block at `ptr` to a new owner, if it has had one before.
void ReusePoolBlock(const void *ptr, uptr size, ThreadAndStack allocation);

// Arranges for the block to be poisoned when `stream` reaches this point. Call
// it before the real free, after which another thread may own the block.
void QueuePoolFree(const DeviceBlock &block, HipStream stream);

// Whether queued work of an earlier owner may still use the block.
bool HasQueuedFrees(uptr beg);

// Whether a queued free has yet to end the block at `addr`, or to narrow its
// bounds to those of its new owner.
bool AwaitsQueuedFrees(uptr addr);

// Poisons a block that HIP still holds after a free that is not in stream
// order, unless it has a new owner.
void FinishCachedFree(uptr beg, ThreadAndStack free);

// Plants canaries in the freed blocks whose streams have reached the free. That
// needs a copy, so only calls that wait anyway do it. It also writes the poison
// that was put off.
void FillCachedPoolBlocks();

// Returns true if a pool releases `block` during a wait. Its canaries are then
// left to FillCachedPoolBlocks(), which has a job to run anyway.
bool LeaveCanariesToWait(const DeviceBlock &block);

// Call it when HIP has given the block back to HSA or to the pool's heap.
void ForgetPoolBlock(uptr beg);

// Returns whether the free of the block at `addr` is queued in `stream`. If so,
// `block` gets a copy of the record that is marked as freed.
bool FindFreeQueuedOn(HipStream stream, uptr addr, DeviceBlock *block);

}  // namespace __asan

#endif  // ASAN_HIP_POOLS_H
