//===-- asan_hip_pools.h ----------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The blocks of hipMallocAsync. HIP's pools keep a freed block and hand it out
// again, whole, for any request that fits, even before the stream has reached
// the free. To HSA it stays allocated, so its record stays; the record's state
// and size, its stacks and the shadow follow the block's owners.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_HIP_POOLS_H
#define ASAN_HIP_POOLS_H

#include "asan/core/asan_device_chunk.h"
#include "asan/core/asan_hip_types.h"

namespace __asan {

// Gives the block at `ptr` to a new owner, if it has had one before.
void ReusePoolBlock(const void *ptr, uptr size, ThreadAndStack allocation);

// Has the block poisoned when `stream` gets to this point. Call it before the
// real free, after which another thread may be the block's owner.
void QueuePoolFree(const DeviceBlock &block, HipStream stream);

// Whether queued work may still use the block as an earlier owner's.
bool HasQueuedFrees(uptr beg);

// Poisons a block that HIP still holds after a free that is not in stream
// order, unless it has a new owner.
void FinishCachedFree(uptr beg, ThreadAndStack free);

// Gives canaries to the freed blocks that their streams have passed. That
// takes a copy, so it is left to calls that wait anyway.
void FillCachedPoolBlocks();

// HIP has given the block back, to HSA or to the pool's heap.
void ForgetPoolBlock(uptr beg);

// Copies the block at `addr`, as freed, if its free waits in `stream`.
bool FindFreeQueuedOn(HipStream stream, uptr addr, DeviceBlock *block);

}  // namespace __asan

#endif  // ASAN_HIP_POOLS_H
