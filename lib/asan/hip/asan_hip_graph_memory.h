//===-- asan_hip_graph_memory.h ---------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The memory of graphs' allocation nodes. HIP reserves a node's addresses when
// it is made, and maps and unmaps them as graphs run. A record here is in the
// state kLive from the launch that allocates until the call that frees.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_HIP_GRAPH_MEMORY_H
#define ASAN_HIP_GRAPH_MEMORY_H

#include "asan/core/asan_device_chunk.h"

namespace __asan {

// Returns false if `ptr` is not a reservation, as where HIP has no such nodes.
bool RecordGraphAllocation(const void *ptr, uptr size, const StackTrace &stack);
// The reservation is about to be freed.
void ForgetGraphAllocation(uptr beg);

bool FindGraphAllocation(uptr addr, DeviceBlock *block);

// These take a copy of the record.
void BeginGraphAllocation(DeviceBlock block);
void EndGraphAllocation(DeviceBlock block, ThreadAndStack free);
void StoreGraphAllocation(const DeviceBlock &block);

// Gives the mapping of an allocation node that node's size and stack.
DeviceBlock FitToGraphAllocation(const DeviceBlock &mapping);

}  // namespace __asan

#endif  // ASAN_HIP_GRAPH_MEMORY_H
