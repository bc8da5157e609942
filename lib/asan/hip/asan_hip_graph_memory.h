//===-- asan_hip_graph_memory.h ---------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Tracks the memory of graphs' allocation nodes. HIP reserves a node's
// addresses when the node is created, and maps and unmaps them as graphs run. A
// record is kLive from the launch that allocates until the call that frees.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_HIP_GRAPH_MEMORY_H
#define ASAN_HIP_GRAPH_MEMORY_H

#include "asan/core/asan_device_chunk.h"

namespace __asan {

// Returns false if no reservation starts at `ptr`, which happens with versions
// of HIP that have no allocation nodes.
bool RecordGraphAllocation(const void *ptr, uptr size, const StackTrace &stack);
// Call it before the reservation at `beg` is freed.
void ForgetGraphAllocation(uptr beg);

bool FindGraphAllocation(uptr addr, DeviceBlock *block);

// These take a copy from FindGraphAllocation(), and write it back.
void BeginGraphAllocation(DeviceBlock block);
void EndGraphAllocation(DeviceBlock block, ThreadAndStack free);
void StoreGraphAllocation(const DeviceBlock &block);

// If `mapping` belongs to an allocation node, returns a record with that node's
// size and stack. Otherwise returns `mapping`.
DeviceBlock FitToGraphAllocation(const DeviceBlock &mapping);

}  // namespace __asan

#endif  // ASAN_HIP_GRAPH_MEMORY_H
