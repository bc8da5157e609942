//===-- asan_device_chunk.h -------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The ASan chunk header of a device block. AsanChunkView reads most of it.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_DEVICE_CHUNK_H
#define ASAN_DEVICE_CHUNK_H

#include "asan/asan_allocator.h"
#include "asan/asan_flags.h"

#if SANITIZER_AMDGPU

namespace __asan {

// Who did something to a block, and where.
struct ThreadAndStack {
  u32 tid;
  u32 stack_id;
};

AsanDeviceAllocator &GetDeviceAllocator();

// In bytes, for each device.
inline uptr DeviceQuarantineLimit() {
  return static_cast<uptr>(flags()->device_quarantine_size_mb) << 20;
}

// For what that lock guards beside the allocator's own records.
template <class Use>
auto WithAllocatorLock(Use use) {
  return GetDeviceAllocator().WithLock([&](const auto &) { return use(); });
}

// Writes the header of a new block, or of one that gets a new use.
void InitDeviceChunk(DeviceBlock *block, ThreadAndStack allocation,
                     bool may_leak);
// Records the free or the shutdown that ends the block, and copies the block's
// state into the header for ASan's own code. Ours reads DeviceBlock::state.
void EndDeviceChunk(DeviceBlock *block, ThreadAndStack end, bool is_freed);
void ExemptDeviceChunkFromLeakCheck(DeviceBlock *block);

ThreadAndStack GetDeviceChunkStart(const DeviceBlock &block);
ThreadAndStack GetDeviceChunkEnd(const DeviceBlock &block);

// Around fork, before the allocator's own locks.
void LockHostQuarantine();
void UnlockHostQuarantine();

}  // namespace __asan

#endif  // SANITIZER_AMDGPU

#endif  // ASAN_DEVICE_CHUNK_H
