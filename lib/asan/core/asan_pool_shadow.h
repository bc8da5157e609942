//===-- asan_pool_shadow.h --------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Writes the shadow and the bounds of the blocks that HIP's pools keep and
// reuse.
//
// Poisoning a large block and clearing it again take many times as long as the
// pool's own work. But the host may use a block only once it has learnt that
// the stream has reached the allocation. So if a program reuses many large
// blocks without that, their shadow stays blank until WriteLatePoison(). A
// block's record and its bounds are never late.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_POOL_SHADOW_H
#define ASAN_POOL_SHADOW_H

#include "asan/asan_internal.h"
#include "sanitizer_common/sanitizer_device_block.h"

namespace __asan {

// These two take the allocator's lock.

// Call it when the host may learn of a stream's progress, as in a wait.
void WriteLatePoison();
// Call it before kernels that read the shadow can run.
void ForbidLatePoison();

// For the rest, the caller must hold the allocator's lock.

// For a block that is larger than its present use: all but the first `usable`
// bytes count as its right redzone.
void PoisonBeyond(const DeviceBlock &block, uptr usable);
// Call it while the block still has the flags of its last use.
void PoisonReusedDeviceBlock(const DeviceBlock &block, uptr usable);
void PoisonCachedDeviceBlock(const DeviceBlock &block);

// Call it when the block leaves its pool.
void DropLatePoison(const DeviceBlock &block);

}  // namespace __asan

#endif  // ASAN_POOL_SHADOW_H
