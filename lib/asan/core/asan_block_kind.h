//===-- asan_block_kind.h ---------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Which HIP call gave a device block to the application.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_BLOCK_KIND_H
#define ASAN_BLOCK_KIND_H

#include "sanitizer_common/sanitizer_device_block.h"

namespace __asan {

// Kept in DeviceBlock::tool_origin, from the moment that the call returns.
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

inline bool IsApplicationHipBlock(const DeviceBlock &block) {
  return OriginOf(block) != HipOrigin::kNone;
}

}  // namespace __asan

#endif  // ASAN_BLOCK_KIND_H
