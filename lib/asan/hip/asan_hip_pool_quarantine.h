//===-- asan_hip_pool_quarantine.h ------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Holds the freed blocks of HIP's pools for a while, so that they are not
// handed out again at once. HIP gets the oldest back when a device's held
// blocks exceed device_quarantine_size_mb, and all of them when memory runs
// out.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_HIP_POOL_QUARANTINE_H
#define ASAN_HIP_POOL_QUARANTINE_H

#include "asan/core/asan_block_kind.h"
#include "asan/core/asan_hip_calls.h"

namespace __asan {

// Takes the place of the real free of `block`, which HIP knows as `pointer`.
// `stream` is null for hipFree. Returns false if the real free must be made.
bool HoldPoolBlock(const DeviceBlock &block, void *pointer, HipPool pool,
                   const HipStream *stream);

// An allocation in stream order. A null `pool` stands for the current one.
struct PoolRequest {
  HipPool pool;
  HipStream stream;
  // Frees of held blocks were queued in `stream`, to make room for the request.
  bool has_queued_frees = false;
};

// This needs no lock.
bool HoldsPoolBlocks();
// Gives held blocks back to HIP after an allocation has run out of memory.
// `request` is null unless the allocation was from a pool. Each call gives back
// more, and the result is false once there is nothing left.
bool ReleaseHeldPoolBlocks(PoolRequest *request);

// Call it before a request to a pool. A pool of HIP 7 corrupts its own heap
// when it runs out of memory, so the held blocks must go back before that.
void MakeRoomInPools(PoolRequest *request, uptr size);

// Makes the application's allocation. If memory runs out, it gives held blocks
// back and tries again. The pools of HIP 5.2 report a lack of memory by
// returning success and leaving `*result` null.
template <class RealCall>
HipError WithAllMemory(PoolRequest *request, void *const *result,
                       RealCall allocate) {
  while (
      UNLIKELY(HoldsPoolBlocks() || (request && request->has_queued_frees))) {
    const HipError error = TryHipCall(allocate);
    if (error == kHipSuccess && (!result || *result))
      return error;
    if ((error != kHipSuccess && error != kHipOutOfMemory) ||
        !ReleaseHeldPoolBlocks(request))
      break;
  }
  return allocate();
}

// Call it before the pool is destroyed.
void ReleaseHeldBlocksOf(HipPool pool);
uptr BytesHeldOfDestroyedPools(int device);

// Call it before a reset frees the device's held blocks, or with -1 after a
// shutdown has freed those of all devices.
void ForgetHeldPoolBlocks(int device);

}  // namespace __asan

#endif  // ASAN_HIP_POOL_QUARANTINE_H
