//===-- asan_device_chunk.h -------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Gives access to the device allocator, and to the ASan chunk header that is
// stored in each device block's record. AsanChunkView reads most of the header.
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

// The size of each device's quarantine, in bytes.
inline uptr DeviceQuarantineLimit() {
  return static_cast<uptr>(flags()->device_quarantine_size_mb) << 20;
}

// Runs `use` under the allocator's lock, which also guards the bounds table,
// the program's pools and the map of written bytes.
template <class Use>
auto WithAllocatorLock(Use use) {
  return GetDeviceAllocator().WithLock([&](const auto &) { return use(); });
}

// Writes the header of a new block, or of one that gets a new use.
void InitDeviceChunk(DeviceBlock *block, ThreadAndStack allocation,
                     bool may_leak);
// Records the free or the shutdown that ends the block. It also sets the
// header's state, which only compiler-rt's own code reads; the device checks
// read DeviceBlock::state.
void EndDeviceChunk(DeviceBlock *block, ThreadAndStack end, bool is_freed);
void ExemptDeviceChunkFromLeakCheck(DeviceBlock *block);

ThreadAndStack GetDeviceChunkStart(const DeviceBlock &block);
ThreadAndStack GetDeviceChunkEnd(const DeviceBlock &block);

// Called around fork. These locks are taken before the allocator's own.
void LockHostQuarantine();
void UnlockHostQuarantine();

}  // namespace __asan

#endif  // SANITIZER_AMDGPU

#endif  // ASAN_DEVICE_CHUNK_H
