//===-- asan_hip_pool_quarantine.h ------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Keeps freed blocks from HIP's pools for a while, so that they are not handed
// out again at once. HIP gets the oldest back when a device has more of them
// than device_quarantine_size_mb, and all when memory runs out.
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
  bool has_queued_frees = false;  // Of held blocks, to make room for it.
};

// This needs no lock.
bool HoldsPoolBlocks();
// Call it when an allocation has run out of memory. `request` is null unless it
// went to a pool. Each call gives back more. Returns false once there is
// nothing left.
bool ReleaseHeldPoolBlocks(PoolRequest *request);

// Call it before a request to a pool. One of HIP 7 corrupts its own heap when
// it runs out of memory, so the held blocks must go back before that.
void MakeRoomInPools(PoolRequest *request, uptr size);

// Makes the application's allocation, and tries again if it runs out of memory.
// The pools of HIP 5.2 then succeed, and leave `*result` null.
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

// Before the pool is destroyed.
void ReleaseHeldBlocksOf(HipPool pool);
uptr BytesHeldOfDestroyedPools(int device);

// Before a reset frees them, or with -1 after a shutdown has.
void ForgetHeldPoolBlocks(int device);

}  // namespace __asan

#endif  // ASAN_HIP_POOL_QUARANTINE_H
