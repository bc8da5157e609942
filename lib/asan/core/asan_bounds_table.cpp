//===-- asan_bounds_table.cpp ---------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Writes the table in which kernels look up the bounds of blocks.
//
//===----------------------------------------------------------------------===//

#include "asan/core/asan_bounds_table.h"

#include "asan/asan_flags.h"
#include "asan/asan_mapping.h"
#include "asan/core/asan_block_kind.h"
#include "sanitizer_common/sanitizer_amdgpu_topology.h"

namespace __asan {

static constexpr uptr kPage = BoundsLeaf::kPageSize;

static InternalMmapVectorNoCtor<uptr> delayed;
static atomic_uintptr_t delayed_count;

// A kernel's access that lies within the filter is not checked further. A GPU
// that may lack access to the block gets a closed filter, which no access
// passes, so that its fault can be traced to a source line.
static void SetFilters(BoundsRecord *record, DeviceId sole_gpu) {
  const uptr gpus = GetAmdgpuTopology().gpu_count();
  const bool is_open =
      record->flags && !record->has_poison &&
      !(record->flags & (BoundsRecord::kFreed | BoundsRecord::kIsVacant));
  for (uptr gpu = 0; gpu < gpus; gpu++)
    record->filters()[gpu] = is_open && (sole_gpu >= gpus || sole_gpu == gpu)
                                 ? BoundsFilter::Of(record->begin, record->end)
                                 : kClosedFilter;
}

// Returns the record of the block at `addr`, even if the address is in a piece
// or a slab of one of the program's pools.
static BoundsRecord *FindRecord(uptr addr) {
  BoundsRecord *record = FindBoundsRecord(addr);
  return record && record->block ? record->block : record;
}

static void PointPagesTo(BoundsRecord *record, uptr beg, uptr end) {
  PointToRecord(record, RoundDownTo(beg, kPage), RoundUpTo(end, kPage));
}

static DeviceId SoleGpuOf(const DeviceBlock &block) {
  return block.flags & (DeviceBlock::kAltered | DeviceBlock::kAdopted)
             ? kUnknownDevice
             : block.source.device;
}

static void Describe(const DeviceBlock &block, uptr usable,
                     BoundsRecord *record) {
  // kBeingFreed does not count as freed here or in the shadow, since
  // deallocation callbacks may still use the block.
  const bool is_freed = block.state == DeviceBlock::kQuarantined ||
                        (block.state == DeviceBlock::kCached &&
                         flags()->device_quarantine_size_mb);
  u32 bits = BoundsRecord::kKnown;
  if (is_freed)
    bits |= BoundsRecord::kFreed;
  if (KindOf(block) != DeviceBlockKind::kMapping)
    bits |= BoundsRecord::kConfines;
  __atomic_store_n(&record->begin, block.beg, __ATOMIC_RELAXED);
  __atomic_store_n(&record->end, block.beg + usable, __ATOMIC_RELAXED);
  __atomic_store_n(&record->flags, bits, __ATOMIC_RELAXED);
  SetFilters(record, SoleGpuOf(block));
}

void EnterBounds(const DeviceBlock &block) {
  if (!GetBoundsTable() || block.state == DeviceBlock::kOrphaned)
    return;
  if (FindRecord(block.beg))
    return UpdateBounds(block, block.size);
  if (FindBoundsShortage(block.RealBeg(), block.RealEnd()) !=
      BoundsShortage::kNothing) {
    delayed.push_back(block.beg);
    atomic_store_relaxed(&delayed_count, delayed.size());
    return;
  }
  BoundsRecord *record = NewBoundsRecord();
  Describe(block, block.size, record);
  PointPagesTo(record, block.RealBeg(), block.RealEnd());
  if (block.flags & DeviceBlock::kUserPoisoned && !block.IsFreed())
    CopyPoisonToBounds(block.beg, block.End(), /*may_add=*/true);
}

bool HasDelayedBounds() { return atomic_load_relaxed(&delayed_count); }

uptr NextDelayedBounds() { return delayed.back(); }

void PopDelayedBounds() {
  delayed.pop_back();
  atomic_store_relaxed(&delayed_count, delayed.size());
}

void ForgetDelayedBounds() {
  delayed.clear();
  atomic_store_relaxed(&delayed_count, 0);
}

void UpdateBounds(const DeviceBlock &block, uptr usable) {
  if (BoundsRecord *record = FindRecord(block.beg))
    Describe(block, usable, record);
}

void UpdateBoundsForPeers(const DeviceBlock &block) {
  if (BoundsRecord *record = FindRecord(block.beg))
    SetFilters(record, SoleGpuOf(block));
}

void EnterGlobals(uptr beg, uptr end, bool is_one_variable) {
  BoundsRecord *record = NewBoundsRecord();
  record->begin = beg;
  record->end = end;
  record->flags = BoundsRecord::kKnown;
  if (is_one_variable)
    record->flags |= BoundsRecord::kConfines | BoundsRecord::kHoldsGlobals;
  else
    record->has_poison = 1;
  SetFilters(record, kUnknownDevice);
  PointPagesTo(record, beg, end);
  CopyPoisonToBounds(beg, end, /*may_add=*/true);
  // A code object gets this flag only after the copy. Otherwise the redzones of
  // its globals would count as poison that the program has set.
  record->flags |= BoundsRecord::kHoldsGlobals;
}

static void ClearPoison(BoundsRecord *record, uptr beg, uptr end) {
  const BoundsTable &table = *GetBoundsTable();
  if (record->has_poison && table.poison_map)
    for (uptr page = RoundDownTo(beg, kPage); page < end; page += kPage)
      table.poison_map->Clear(table, page);
  record->has_poison = SuspectsPoisonEverywhere();
}

void ClearPoisonInBounds(const DeviceBlock &block) {
  if (BoundsRecord *record = FindRecord(block.beg))
    ClearPoison(record, block.RealBeg(), block.RealEnd());
}

void RemoveBounds(uptr beg, uptr end) {
  BoundsRecord *record = FindRecord(beg);
  if (!record)
    return;
  PointPagesTo(nullptr, beg, end);
  ClearPoison(record, beg, end);
  FreeBoundsRecord(record);
}

void DescribePiece(BoundsRecord *record, PieceBounds bounds) {
  static constexpr u32 kFlags[] = {
      BoundsRecord::kConfines, BoundsRecord::kFreed, BoundsRecord::kIsVacant};
  __atomic_store_n(&record->begin, bounds.beg, __ATOMIC_RELAXED);
  __atomic_store_n(&record->end, bounds.end, __ATOMIC_RELAXED);
  __atomic_store_n(
      &record->flags,
      BoundsRecord::kKnown | BoundsRecord::kIsInPool | kFlags[bounds.use],
      __ATOMIC_RELAXED);
  SetFilters(record, kUnknownDevice);
}

void EnterPiece(BoundsRecord **record, PieceBounds bounds, uptr beg, uptr end) {
  BoundsRecord *block = FindRecord(beg);
  if (!block)
    return;
  // With no room for the piece, fall back to the block's bounds. The entries
  // that are there may be out of date, and could cause a false report.
  if (FindShortageForPieces(1) != BoundsShortage::kNothing)
    return PointPagesTo(block, beg, end);
  if (record && !*record) {
    *record = NewBoundsRecord();
    (*record)->block = block;
    (*record)->has_poison = block->has_poison;
    DescribePiece(*record, bounds);
  }
  PointToRecord(record ? *record : block, beg, end);
}

void ClearPoisonOfPiece(uptr beg, uptr end) {
  const BoundsTable *table = GetBoundsTable();
  if (!table || !table->poison_map || !FindRecord(beg))
    return;
  beg = RoundDownTo(beg, ASAN_SHADOW_GRANULARITY);
  end = RoundUpTo(end, ASAN_SHADOW_GRANULARITY);
  for (uptr page_end; beg < end; beg = page_end) {
    page_end = Min(end, RoundUpTo(beg + 1, kPage));
    table->poison_map->Fill(*table, beg, page_end - beg, 0);
  }
}

// The range lies within a page, and consists of whole granules.
static void CopyPoisonOfPage(BoundsRecord *record, uptr beg, uptr end) {
  BoundsTable &table = *GetBoundsTable();
  const auto shadow = [](uptr addr) {
    return *reinterpret_cast<const u8 *>(MemToShadow(addr));
  };
  for (uptr run_end; beg < end; beg = run_end) {
    for (run_end = beg; run_end < end && shadow(run_end) == shadow(beg);)
      run_end += ASAN_SHADOW_GRANULARITY;
    // The block's redzones and the end of its last granule are not copied,
    // since the record's bounds already exclude them.
    const bool is_inside =
        run_end > record->begin &&
        beg + (shadow(beg) < ASAN_SHADOW_GRANULARITY ? shadow(beg) : 0) <
            record->end;
    const u8 value = is_inside ? shadow(beg) : 0;
    if (value)
      table.NotePoison(record);
    if (table.poison_map)
      table.poison_map->Fill(table, beg, run_end - beg, value);
  }
}

void CopyPoisonToBounds(uptr beg, uptr end, bool may_add) {
  if (!GetBoundsTable())
    return;
  end = RoundUpTo(end, ASAN_SHADOW_GRANULARITY);
  for (beg = RoundDownTo(beg, ASAN_SHADOW_GRANULARITY); beg < end;) {
    const uptr page_end = Min<uptr>(end, GetBoundsTable()->NextBorder(beg));
    BoundsRecord *record = FindBoundsRecord(beg);
    if (record &&
        (may_add || (record->has_poison && GetBoundsTable()->poison_map)))
      CopyPoisonOfPage(record, beg, page_end);
    beg = page_end;
  }
}

}  // namespace __asan
