//===-- asan_hip_pool_heap.h ------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// From HIP 7 on, a pool carves its blocks from a heap, which is a reservation
// that it maps in large pieces. HSA does not see the single blocks, so the
// request is padded, and the application gets a pointer past the left redzone.
// The registry holds these blocks in place of the heap's mappings.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_HIP_POOL_HEAP_H
#define ASAN_HIP_POOL_HEAP_H

#include "asan/core/asan_device_chunk.h"

namespace __asan {

// A heap takes memory from the device in steps of this size.
constexpr uptr kPoolHeapMapping = 32 << 20;

// What to ask of a pool for `size` bytes, or 0 if the request stays as it is.
uptr PaddedPoolRequest(uptr size);
// Whether a device whose pools have so many blocks may get another padded one.
bool CanAffordPoolPadding(uptr live_blocks);

// Registers a block of `size` bytes inside the memory that a padded request has
// returned, and returns the application's pointer. A block that is in the
// registry already is left for ReusePoolBlock() to update.
void *PlacePoolBlock(void *padded, uptr size, ThreadAndStack allocation);

// Call it if the pool had room for the request, but not for its padding.
void NoteUnpaddedPoolBlock(void *ptr, uptr size);

// The pointer by which HIP knows a live carved block.
void *PoolPointerOf(const DeviceBlock &block);

bool IsInPoolHeap(uptr addr);

// Call the first before a range is unmapped, and the second before a
// reservation is freed. Both ignore addresses that are in no heap.
void EndBlocksInPoolHeap(uptr beg, uptr size, const StackTrace &stack);
void ForgetPoolHeap(uptr beg);

// Call it when the HSA runtime has shut down.
void ForgetPoolHeaps();

}  // namespace __asan

#endif  // ASAN_HIP_POOL_HEAP_H
