//===-- asan_block_kind.h ---------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// What a device block is, and where it came from.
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
  // Only in copies for reports: the parts of the program's own pools.
  kSlab,
  kPiece,
};

inline DeviceBlockKind KindOf(const DeviceBlock &block) {
  return static_cast<DeviceBlockKind>(block.tool_kind);
}

// The request to HIP held the redzones, so HIP takes them for part of the
// block.
inline bool IsPaddedThroughHip(const DeviceBlock &block) {
  return KindOf(block) == DeviceBlockKind::kManaged ||
         KindOf(block) == DeviceBlockKind::kCarved;
}

// Whether HIP would wrongly take the range for a part of the block.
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

// The device that HIP counts the application's block to, in HIP's numbering.
inline int HipDeviceOf(const DeviceBlock &block) { return block.tool_device; }

// The stream that the block's free was queued in, if any.
inline StreamId StreamOfFree(const DeviceBlock &block) {
  return block.FreeWasCalled() && block.tool_stream
             ? StreamId{StackDepotGet(block.tool_stream).trace[0]}
             : StreamId::kNone;
}

// A record has room for 32 bits only, so the depot numbers the streams.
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
