//===-- asan_hip_graph_memory.cpp -----------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Keeps a record of the memory of each allocation node of a graph, and tracks
// whether that memory is allocated or freed.
//
//===----------------------------------------------------------------------===//

#include "asan/hip/asan_hip_graph_memory.h"

#include "asan/core/asan_block_kind.h"
#include "asan/core/asan_block_states.h"
#include "asan/core/asan_blocks.h"
#include "asan/core/asan_reservations.h"
#include "asan/core/asan_table.h"
#include "asan/hip/asan_hip_leaks.h"

namespace __asan {

namespace {

struct GraphAllocation {
  uptr key;
  DeviceBlock block;
};

}  // namespace

static RecordTable<GraphAllocation> allocations;

bool RecordGraphAllocation(const void *ptr, uptr size,
                           const StackTrace &stack) {
  const uptr beg = reinterpret_cast<uptr>(ptr);
  DeviceBlock block;
  if (!FindReservation(beg, &block) || block.beg != beg)
    return false;
  block = DescribeMapping(DeviceBlockKind::kMapping, beg, size, stack);
  block.tool_origin = static_cast<u8>(HipOrigin::kGraph);
  MarkReserved(&block);
  const TableLock lock(&allocations);
  allocations.FindOrAdd(beg)->block = block;
  return true;
}

void ForgetGraphAllocation(uptr beg) {
  const TableLock lock(&allocations);
  allocations.Erase(allocations.Find(beg));
}

bool FindGraphAllocation(uptr addr, DeviceBlock *block) {
  if (LIKELY(allocations.IsEmpty()) || !DeviceChecksAreOn())
    return false;
  const TableLock lock(&allocations);
  const GraphAllocation *found = allocations.Floor(addr);
  if (!found || !found->block.RealContains(addr))
    return false;
  *block = found->block;
  return true;
}

void StoreGraphAllocation(const DeviceBlock &block) {
  void *ptr = reinterpret_cast<void *>(block.beg);
  if (block.IsAllocated())
    NoteHipAllocation(ptr, block.size, GetDeviceChunkStart(block));
  else
    NoteHipFree(ptr);
  const TableLock lock(&allocations);
  if (GraphAllocation *found = allocations.Find(block.beg))
    found->block = block;
}

void BeginGraphAllocation(DeviceBlock block) {
  MarkLive(&block);
  StoreGraphAllocation(block);
}

void EndGraphAllocation(DeviceBlock block, ThreadAndStack free) {
  MarkReleased(&block, free);
  StoreGraphAllocation(block);
}

DeviceBlock FitToGraphAllocation(const DeviceBlock &mapping) {
  DeviceBlock block;
  if (!FindGraphAllocation(mapping.beg, &block) || block.beg != mapping.beg ||
      block.size > mapping.size)
    return mapping;
  MarkLive(&block);
  return block;
}

}  // namespace __asan
