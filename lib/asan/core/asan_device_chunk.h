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

#if SANITIZER_AMDGPU

namespace __asan {

// Who did something to a block, and where.
struct ThreadAndStack {
  u32 tid;
  u32 stack_id;
};

AsanDeviceAllocator &GetDeviceAllocator();

void InitDeviceChunk(DeviceBlock *block, ThreadAndStack allocation,
                     bool may_leak);
void MarkDeviceChunkFreed(DeviceBlock *block, ThreadAndStack free);
// An orphan stays allocated; the free's place records the end of its lifetime.
void MarkDeviceChunkOrphaned(DeviceBlock *block, ThreadAndStack shutdown,
                             bool may_leak);
// For a free that has been called but takes effect later.
void SetDeviceChunkEnd(DeviceBlock *block, ThreadAndStack free);
ThreadAndStack GetDeviceChunkStart(const DeviceBlock &block);
ThreadAndStack GetDeviceChunkEnd(const DeviceBlock &block);

// Works on copies of records too.
inline AsanChunkView ViewDeviceChunk(const DeviceBlock &block) {
  return AsanChunkView(
      reinterpret_cast<AsanChunk *>(const_cast<DeviceBlock *>(&block)));
}

}  // namespace __asan

#endif  // SANITIZER_AMDGPU

#endif  // ASAN_DEVICE_CHUNK_H
