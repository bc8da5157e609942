//===-- asan_hip_pool_usage.h -----------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The statistics that each of HIP's pools would have without the sanitizer.
// HIP's own numbers include our padding and the freed blocks that we hold.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_HIP_POOL_USAGE_H
#define ASAN_HIP_POOL_USAGE_H

#include "asan/core/asan_hip_types.h"
#include "sanitizer_common/sanitizer_common.h"
#include "sanitizer_common/sanitizer_vector.h"

namespace __asan {

// One allocation. `pool` is null if it is not counted.
struct PoolUse {
  uptr key;  // The application's pointer.
  uptr size;
  HipPool pool;
  int device;
};

void BeginPoolUse(PoolUse use);
// Call it before the real free, after which another thread may get `addr`.
PoolUse EndPoolUse(uptr addr);

uptr CountLivePoolBlocks(int device);

// This needs no lock.
bool CountsPoolUsage();
void NotePoolCreated(HipPool pool, const HipPoolProperties &properties);
void NotePoolAttributeSet(HipPool pool, u32 attribute, const void *value);
void NotePoolTrimmed(HipPool pool, uptr kept_bytes);
// Call it after a wait, when each of the device's pools keeps no more unused
// memory than its release threshold.
void NotePoolsReleaseMemory(int device);
// HIP offers any freed block to the device's pools. Returns whether that would
// make one of them release memory.
bool NoteFreeOutsidePools(int device);
void ForgetPoolUsage(HipPool pool);
// A reset destroys the device's pools.
void ForgetPoolUsageOfDevice(int device);

// Returns -1 for a pool that is not known.
int DeviceOfPool(HipPool pool);
// Notes that the quarantine holds a block of this pool, and returns the pool's
// device. Returns -1 if none may be held: with a limit on its size, the pool
// would then refuse requests that it otherwise grants.
int NoteBlockIsKeptFrom(HipPool pool);

// Replaces HIP's answer in `*value` with what it would be without the
// sanitizer.
void CorrectPoolAttribute(HipPool pool, u32 attribute, u64 *value);
void ListPoolsWithKeptBlocks(int device, Vector<HipPool> *list);

}  // namespace __asan

#endif  // ASAN_HIP_POOL_USAGE_H
