//===-- asan_hip_managed.h --------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Managed memory. HIP maps it without HSA's allocator, so the request itself is
// padded, and the application gets a pointer past the left redzone.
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

// The real hipMallocManaged, with redzones. `call` must have its stack.
HipError AllocateManaged(const ScopedHipCall &call, void **ptr, uptr size,
                         u32 attach_flags);

// Waits as hipFree does for a block of this device, and fails as it does in a
// capture.
HipError AwaitDeviceAsFreeDoes(int device);

// Before HIP may unmap a block, it must leave the registry: any thread may be
// given its addresses then. One of the other two functions follows.
void WithdrawManagedBlock(DeviceBlock *block, ThreadAndStack free);
// HIP has kept it after all.
void RestoreManagedBlock(DeviceBlock block);
// Takes its addresses again, so that any use of them faults.
void QuarantineManagedBlock(const DeviceBlock &block);

}  // namespace __asan

#endif  // ASAN_HIP_MANAGED_H
