//===-- asan_block_kind.h ---------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Says what kind of memory a device block is and which HIP call it came from.
// These are ASan's meanings for the tool_* fields of DeviceBlock.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_BLOCK_KIND_H
#define ASAN_BLOCK_KIND_H

#include "asan/core/asan_hip_types.h"
#include "sanitizer_common/sanitizer_device_block.h"
#include "sanitizer_common/sanitizer_stackdepot.h"

namespace __asan {

// What a block is to the program; kept in DeviceBlock::tool_kind.
enum class DeviceBlockKind : u8 {
  kPoolAllocation,
  kRegionAllocation,
  kIpcImport,
  kMapping,
  kReservation,
  kMemoryHandle,
  kManaged,
  kCarved,  // A part of the heap of one of HIP's pools.
  // The slabs and pieces of the program's own pools. The registry holds no such
  // blocks; these kinds appear only in records that are made for reports.
  kSlab,
  kPiece,
};

inline DeviceBlockKind KindOf(const DeviceBlock &block) {
  return static_cast<DeviceBlockKind>(block.tool_kind);
}

// Whether we added the redzones to the size that HIP was asked for. HIP then
// believes that they are part of the block.
inline bool IsPaddedThroughHip(const DeviceBlock &block) {
  return KindOf(block) == DeviceBlockKind::kManaged ||
         KindOf(block) == DeviceBlockKind::kCarved;
}

// Whether the range reaches outside a block that was padded through HIP. HIP
// cannot be relied on to reject the range, as it takes the redzones for valid.
inline bool LeavesPaddedBlock(const DeviceBlock &block, uptr beg, uptr size) {
  return IsPaddedThroughHip(block) &&
         (!block.Contains(beg) || size > block.End() - beg);
}

// Which HIP call gave a block to the application. Kept in
// DeviceBlock::tool_origin, from the moment that the call returns.
enum class HipOrigin : u8 {
  kNone,     // One of HIP's internal buffers, or not from HIP at all.
  kDevice,   // hipMalloc and its pitched, 3D and flagged forms.
  kHost,     // hipHostMalloc and its older names.
  kManaged,  // hipMallocManaged.
  kPool,     // hipMallocAsync; HIP's pool may reuse it without a real free.
  kIpc,      // hipIpcOpenMemHandle.
  kMapping,  // hipMemMap.
  kGraph,    // An allocation node of a graph.
};

inline HipOrigin OriginOf(const DeviceBlock &block) {
  return static_cast<HipOrigin>(block.tool_origin);
}

// The device that HIP attributes the application's block to, in HIP's
// numbering.
inline int HipDeviceOf(const DeviceBlock &block) { return block.tool_device; }

// The stream that the block's free was queued in, if any.
inline StreamId StreamOfFree(const DeviceBlock &block) {
  return block.FreeWasCalled() && block.tool_stream
             ? StreamId{StackDepotGet(block.tool_stream).trace[0]}
             : StreamId::kNone;
}

// A block's record has only 32 bits for the stream, so the 64-bit StreamId is
// stored in the stack depot, as a stack of one frame.
inline void SetStreamOfFree(DeviceBlock *block, StreamId stream) {
  const uptr id = static_cast<uptr>(stream);
  block->tool_stream = id ? StackDepotPut(StackTrace(&id, 1)) : 0;
}

inline bool IsApplicationHipBlock(const DeviceBlock &block) {
  return OriginOf(block) != HipOrigin::kNone;
}

// Whether ROCm has allocated the block for itself.
inline bool IsRocmBuffer(const DeviceBlock &block) {
  return block.tool_is_internal && !IsApplicationHipBlock(block);
}

inline bool IsAllocatedFromPool(const DeviceBlock &block) {
  return block.IsAllocated() && OriginOf(block) == HipOrigin::kPool;
}

}  // namespace __asan

#endif  // ASAN_BLOCK_KIND_H
