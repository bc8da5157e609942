//===-- asan_hip_pool_heap.cpp --------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Registers the blocks that the pools of HIP 7 carve from their heaps, and
// gives them redzones. We do not see a pool return a freed block to its heap.
// So the block's record stays, with its poison and canaries, until the
// addresses are carved again or unmapped.
//
//===----------------------------------------------------------------------===//

#include "asan/hip/asan_hip_pool_heap.h"

#include "asan/check/asan_canary.h"
#include "asan/core/asan_block_kind.h"
#include "asan/core/asan_block_states.h"
#include "asan/core/asan_blocks.h"
#include "asan/core/asan_hip_calls.h"
#include "asan/core/asan_hip_types.h"
#include "asan/core/asan_reservations.h"
#include "asan/core/asan_table.h"
#include "asan/core/asan_vram_cost.h"
#include "asan/hip/asan_hip_pools.h"
#include "sanitizer_common/sanitizer_amdgpu_topology.h"

namespace __asan {

namespace {

struct Range {
  uptr key;
  uptr end;
};

}  // namespace

static RecordTable<Range> heaps;
// Blocks that had no room for padding. Work on one may still be queued when the
// pool hands it out again, so it never gets redzones.
static RecordTable<Range> unpadded_blocks;
static atomic_uint8_t warned_of_unpadded_block;

uptr PaddedPoolRequest(uptr size) {
  // The extra page is for alignment: a record covers whole pages, but a heap's
  // blocks are not page aligned.
  const uptr page = GetPageSizeCached();
  const uptr padded =
      LeftRedzoneSize() + RoundUpTo(size, page) + RedzoneSize() + page;
  return size && padded > size && HipIsAtLeast(7) ? padded : 0;
}

// HIP's number for a device does not tell which GPU it is, so the smallest
// counts.
bool CanAffordPoolPadding(uptr live_blocks) {
  const uptr most_bytes = (live_blocks + 1) * PaddedPoolRequest(1);
  for (uptr gpu = 0; gpu < GetAmdgpuTopology().gpu_count(); gpu++)
    if (most_bytes > RedzoneBudget(gpu))
      return false;
  return true;
}

static Range HeapAt(uptr addr) {
  if (LIKELY(heaps.IsEmpty()))
    return {};
  const TableLock lock(&heaps);
  const Range *heap = heaps.Floor(addr);
  return heap && addr < heap->end ? *heap : Range{};
}

bool IsInPoolHeap(uptr addr) { return HeapAt(addr).key; }

// Returns what HIP has allocated at `addr`, or nothing if that is in no heap. A
// block that the pool reuses may be larger than the request.
static Range NoteCarvedRange(uptr addr) {
  DeviceBlock reservation;
  if (FindReservation(addr, &reservation)) {
    const TableLock lock(&heaps);
    heaps.FindOrAdd(reservation.beg)->end = reservation.End();
  }
  void *base = nullptr;
  uptr size = 0;
  if (!IsInPoolHeap(addr) ||
      real_hip::hipMemGetAddressRange(
          &base, &size, reinterpret_cast<void *>(addr)) != kHipSuccess)
    return {};
  return {addr, addr + size};
}

// Retires the canaries of each block that overlaps `range`, and then runs `end`
// on a copy of its record. The record may be stale, since another thread may
// replace a block that also overlaps the range which that thread has got.
template <class End>
static void EndBlocks(Range range, End end) {
  for (uptr limit = range.end;;) {
    // This sets kWatched, which keeps other threads from planting new canaries.
    DeviceBlock old;
    if (!WatchLastBlock(range.key, limit, &old))
      return;
    if (old.flags & DeviceBlock::kWatched)
      RetireCanaries(old);
    end(old);
    limit = old.RealBeg();
  }
}

static void RemoveBlocks(Range range) { EndBlocks(range, DropBlock); }

static void ForgetUnpaddedBlocks(Range range) {
  const TableLock lock(&unpadded_blocks);
  for (Range *block; (block = unpadded_blocks.Floor(range.end - 1)) &&
                     block->end > range.key;)
    unpadded_blocks.Erase(block);
}

static bool IsUnpaddedBlock(Range range) {
  if (LIKELY(unpadded_blocks.IsEmpty()))
    return false;
  const TableLock lock(&unpadded_blocks);
  const Range *block = unpadded_blocks.Find(range.key);
  return block && block->end == range.end;
}

static DeviceBlock DescribeCarvedBlock(Range range) {
  const uptr page = GetPageSizeCached();
  DeviceBlock block = {};
  block.left_redzone = LeftRedzoneSize();
  block.right_redzone = RedzoneSize();
  block.beg = RoundUpTo(range.key, page) + block.left_redzone;
  block.size = RoundDownTo(range.end, page) - block.right_redzone - block.beg;
  block.source.device = kUnknownDevice;
  block.tool_kind = static_cast<u8>(DeviceBlockKind::kCarved);
  return block;
}

static bool IsRegistered(const DeviceBlock &block) {
  DeviceBlock found;
  return GetDeviceAllocator().Find(block.beg, &found) &&
         found.beg == block.beg && found.RealEnd() == block.RealEnd() &&
         IsAllocatedFromPool(found);
}

void *PlacePoolBlock(void *padded, uptr size, ThreadAndStack allocation) {
  const uptr addr = reinterpret_cast<uptr>(padded);
  const Range range = NoteCarvedRange(addr);
  // A pool without a heap takes each block from HSA, with redzones of its own.
  if (!range.key) {
    TrimNewBlock(addr, size, allocation);
    return padded;
  }
  if (IsUnpaddedBlock(range))
    return padded;
  DeviceBlock block = DescribeCarvedBlock(range);
  if (!IsRegistered(block)) {
    RemoveBlocks(range);
    ForgetUnpaddedBlocks(range);
    ForgetPoolBlock(block.beg);
    InitDeviceChunk(&block, allocation, /*may_leak=*/false);
    AdoptMapping(block);
    TrimNewBlock(block.beg, size, allocation);
  }
  return reinterpret_cast<void *>(block.beg);
}

void NoteUnpaddedPoolBlock(void *ptr, uptr size) {
  const Range range = NoteCarvedRange(reinterpret_cast<uptr>(ptr));
  if (!range.key)
    return;
  // The heap's addresses may be in use without a record from here on, so a
  // report must not describe them as only reserved.
  ForgetReservation(HeapAt(range.key).key);
  RemoveBlocks(range);
  ForgetUnpaddedBlocks(range);
  {
    const TableLock lock(&unpadded_blocks);
    *unpadded_blocks.FindOrAdd(range.key) = range;
  }
  if (!atomic_exchange(&warned_of_unpadded_block, 1, memory_order_relaxed))
    Report(
        "WARNING: %s: no room for redzones around a pool's block of %zu bytes; "
        "such blocks are not checked\n",
        SanitizerToolName, size);
}

void *PoolPointerOf(const DeviceBlock &block) {
  void *base = reinterpret_cast<void *>(block.beg);
  uptr size;
  real_hip::hipMemGetAddressRange(&base, &size, base);
  return base;
}

void EndBlocksInPoolHeap(uptr beg, uptr size, const StackTrace &stack) {
  if (!size || !IsInPoolHeap(beg))
    return;
  const ThreadAndStack unmap = RecordStack(stack);
  ForgetUnpaddedBlocks({beg, beg + size});
  EndBlocks({beg, beg + size}, [&](const DeviceBlock &old) {
    QuarantineMapping(KindOf(old), old.beg, unmap);
  });
}

void ForgetPoolHeap(uptr beg) {
  const Range heap = HeapAt(beg);
  if (!beg || heap.key != beg)
    return;
  // In the history, the reservation would hide the blocks.
  ForgetReservation(beg);
  RemoveBlocks(heap);
  ForgetUnpaddedBlocks(heap);
  const TableLock lock(&heaps);
  heaps.Erase(heaps.Find(beg));
}

void ForgetPoolHeaps() {
  const TableLock heaps_lock(&heaps), unpadded_blocks_lock(&unpadded_blocks);
  heaps.Clear();
  unpadded_blocks.Clear();
}

}  // namespace __asan
