//===-- asan_hip_managed.h --------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Gives redzones to managed memory. HIP maps it without HSA's allocator, so the
// request itself is padded, and the application gets a pointer past the left
// redzone.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_HIP_MANAGED_H
#define ASAN_HIP_MANAGED_H

#include "asan/core/asan_block_kind.h"
#include "asan/core/asan_device_chunk.h"
#include "asan/core/asan_hip_calls.h"
#include "asan/core/asan_hip_types.h"

namespace __asan {

inline bool IsPaddedManagedBlock(const DeviceBlock &block) {
  return KindOf(block) == DeviceBlockKind::kManaged;
}

// Calls the real hipMallocManaged with room for redzones. UnwindInto() must
// have been called on `call`.
HipError AllocateManaged(const ScopedHipCall &call, void **ptr, uptr size,
                         u32 attach_flags);

// Waits for the device as hipFree does for one of its blocks. During a capture
// it fails if hipFree would.
HipError AwaitDeviceAsFreeDoes(int device);

// Takes a block out of the registry before HIP may unmap it, since any thread
// may then get its addresses. Call one of the next two functions afterwards.
void WithdrawManagedBlock(DeviceBlock *block, ThreadAndStack free);
// Puts the block back, if HIP has not freed it after all.
void RestoreManagedBlock(DeviceBlock block);
// Reserves the freed block's addresses if it can, so that any use faults.
void QuarantineManagedBlock(const DeviceBlock &block);

}  // namespace __asan

#endif  // ASAN_HIP_MANAGED_H
