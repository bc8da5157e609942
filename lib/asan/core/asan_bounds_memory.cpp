//===-- asan_bounds_memory.cpp --------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Creates and destroys the bounds table, and allocates its pinned memory from
// the HSA runtime. That cannot be done under the allocator's lock, so entries
// for which the table has no room wait until memory is supplied here.
//
//===----------------------------------------------------------------------===//

#include "asan/core/asan_bounds_memory.h"

#include "asan/core/asan_bounds_table.h"
#include "asan/core/asan_device_chunk.h"
#include "asan/core/asan_piece_map.h"
#include "asan/core/asan_pieces.h"
#include "sanitizer_common/sanitizer_amdgpu_topology.h"
#include "sanitizer_common/sanitizer_hsa_calls.h"

namespace __asan {

// Guarded by the allocator's lock.
static InternalMmapVectorNoCtor<void *> allocations;

// This uses HSA's call for regions since, unlike the one for pools, it maps the
// memory for every GPU.
void *AllocateForKernels(uptr size) {
  void *memory = nullptr;
  if (real::hsa_memory_allocate(GetAmdgpuTopology().host_pool(), size,
                                &memory) != kHsaSuccess)
    return nullptr;
  WithAllocatorLock([&] { allocations.push_back(memory); });
  return memory;
}

static void WarnOfLostPoison() {
  const bool has_overflowed = WithAllocatorLock([] {
    const BoundsTable *table = GetBoundsTable();
    return table && table->poison_map &&
           __atomic_exchange_n(&table->poison_map->has_overflowed, 0,
                               __ATOMIC_RELAXED);
  });
  if (has_overflowed)
    Report(
        "WARNING: %s: without XNACK, kernels see at most %u pages that are "
        "poisoned in part; uses of further ones were not checked\n",
        SanitizerToolName, PoisonMap::kChunks);
}

static bool Relieve(BoundsShortage shortage) {
  constexpr uptr kArraySize = 256 << 10;
  const uptr size =
      shortage == BoundsShortage::kLeaf ? sizeof(BoundsLeaf) : kArraySize;
  void *memory = AllocateForKernels(size);
  static atomic_uint8_t warned;
  if (!memory && !atomic_exchange(&warned, 1, memory_order_relaxed))
    Report(
        "WARNING: %s: no pinned memory is left for the table of bounds; "
        "kernels' uses of some blocks are not checked\n",
        SanitizerToolName);
  return memory && WithAllocatorLock([&] {
           if (GetBoundsTable())
             SupplyBoundsTable(shortage, memory, size);
           return GetBoundsTable() != nullptr;
         });
}

// Enters delayed blocks while the table has room. Returns what the table lacks
// for the next one.
static BoundsShortage EnterDelayed(
    const AsanDeviceAllocator::Registry &registry) {
  for (; HasDelayedBounds(); PopDelayedBounds()) {
    const DeviceBlock *block = registry.Find(NextDelayedBounds());
    if (!block)
      continue;
    const BoundsShortage shortage =
        FindBoundsShortage(block->RealBeg(), block->RealEnd());
    if (shortage != BoundsShortage::kNothing)
      return shortage;
    EnterBounds(*block);
  }
  return BoundsShortage::kNothing;
}

void CompleteBoundsTable() {
  while (UNLIKELY(HasDelayedBounds())) {
    const ScopedHsaCall call(HsaFunction::hsa_memory_allocate);
    if (!call.admitted())
      return;
    const BoundsShortage shortage = GetDeviceAllocator().WithLock(EnterDelayed);
    if (shortage != BoundsShortage::kNothing && !Relieve(shortage))
      return;
  }
}

// Runs `attempt` under the allocator's lock, and supplies the memory that it
// lacks, until it succeeds or memory runs out.
template <class Attempt>
static void Supply(Attempt attempt) {
  for (;;) {
    const BoundsShortage shortage = WithAllocatorLock([&] {
      return GetBoundsTable() ? attempt() : BoundsShortage::kNothing;
    });
    if (shortage == BoundsShortage::kNothing)
      return;
    const ScopedHsaCall call(HsaFunction::hsa_memory_allocate);
    if (!call.admitted() || !Relieve(shortage))
      return;
  }
}

static void EnterPiecesInNewTable() {
  uptr limit = ~uptr{0};
  Supply([&] { return EnterPiecesBelow(&limit); });
}

bool OpenBoundsTable(bool has_xnack) {
  const ScopedHsaCall call(HsaFunction::hsa_memory_allocate);
  if (!GetBoundsTable()) {
    void *memory = AllocateForKernels(BoundsTableSize(has_xnack));
    if (!memory)
      return false;
    GetDeviceAllocator().WithLock(
        [&](const AsanDeviceAllocator::Registry &registry) {
          if (GetBoundsTable())
            return;
          StartBoundsTable(memory, has_xnack);
          registry.ForEach(
              [](const DeviceBlock *block) { EnterBounds(*block); });
        });
    static atomic_uint8_t warns_at_exit;
    if (!atomic_exchange(&warns_at_exit, 1, memory_order_relaxed))
      Atexit(WarnOfLostPoison);
    CompleteBoundsTable();
    EnterPiecesInNewTable();
  }
  CompleteBoundsTable();
  return true;
}

void MakeRoomForPiece() {
  // Other threads may take some of it first.
  constexpr uptr kReserve = 256;
  if (GetBoundsTable())
    Supply([] { return FindShortageForPieces(kReserve); });
}

void AddGlobalsToBounds(uptr beg, uptr size, bool is_one_variable) {
  Supply([&] {
    const BoundsShortage shortage = FindBoundsShortage(beg, beg + size);
    if (shortage == BoundsShortage::kNothing)
      EnterGlobals(beg, beg + size, is_one_variable);
    return shortage;
  });
}

void RemoveGlobalsFromBounds(uptr beg, uptr size) {
  WithAllocatorLock([&] { RemoveBounds(beg, beg + size); });
}

static void DropTable() {
  ForgetRecordsOfPieces();
  ForgetDelayedBounds();
  DropBoundsTable();
}

void CloseBoundsTable() {
  WarnOfLostPoison();
  InternalMmapVector<void *> owned;
  WithAllocatorLock([&] {
    owned.swap(allocations);
    DropTable();
  });
  for (void *memory : owned) real::hsa_memory_free(memory);
}

void ForgetBoundsTable() {
  WithAllocatorLock([] {
    allocations.clear();
    DropTable();
  });
}

}  // namespace __asan
