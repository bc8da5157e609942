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
static constexpr uptr kLeafSpan = uptr{1} << BoundsLeaf::kAddressBits;

static atomic_uintptr_t table_address;
static BoundsLeaf *unknown_leaf;
static BoundsRecord *unknown_record;
static BoundsRecord *unused_records;
static InternalMmapVectorNoCtor<BoundsLeaf *> unused_leaves;
static InternalMmapVectorNoCtor<uptr> delayed;
static atomic_uintptr_t delayed_count;
static bool suspects_poison_everywhere;
// No page outside these has ever been entered.
static atomic_uintptr_t lowest_address = {~uptr{0}}, highest_address;

namespace {
struct RecordArray {
  char *memory;
  uptr count;
};
}  // namespace

static InternalMmapVectorNoCtor<RecordArray> record_arrays;

BoundsTable *GetBoundsTable() {
  return reinterpret_cast<BoundsTable *>(
      atomic_load(&table_address, memory_order_acquire));
}

static uptr RecordSize() {
  return sizeof(BoundsRecord) +
         GetAmdgpuTopology().gpu_count() * sizeof(BoundsFilter);
}

static constexpr uptr kLeafOffset = RoundUpTo(sizeof(BoundsTable), kPage);
static constexpr uptr kRecordOffset = kLeafOffset + sizeof(BoundsLeaf);

uptr BoundsTableSize(bool has_xnack) {
  return kRecordOffset + RecordSize() + (has_xnack ? 0 : sizeof(PoisonMap));
}

static BoundsLeaf *MakeLeaf(void *memory) {
  auto *leaf = static_cast<BoundsLeaf *>(memory);
  for (BoundsRecord *&record : leaf->records) record = unknown_record;
  internal_memset(leaf->poison, 0, sizeof(leaf->poison));
  return leaf;
}

// A GPU that may lack access to the block gets a closed filter, so that its
// fault can be traced to a line.
static void SetFilters(BoundsRecord *record, DeviceId sole_gpu) {
  const uptr gpus = GetAmdgpuTopology().gpu_count();
  const bool is_open = record->flags && !record->has_poison &&
                       !(record->flags & BoundsRecord::kFreed);
  for (uptr gpu = 0; gpu < gpus; gpu++)
    record->filters()[gpu] = is_open && (sole_gpu >= gpus || sole_gpu == gpu)
                                 ? BoundsFilter::Of(record->begin, record->end)
                                 : kClosedFilter;
}

void StartBoundsTable(void *memory, bool has_xnack) {
  char *bytes = static_cast<char *>(memory);
  unknown_record = reinterpret_cast<BoundsRecord *>(bytes + kRecordOffset);
  *unknown_record = {};
  SetFilters(unknown_record, kUnknownDevice);
  unknown_leaf = MakeLeaf(bytes + kLeafOffset);
  auto *table = static_cast<BoundsTable *>(memory);
  for (BoundsLeaf *&leaf : table->leaves) leaf = unknown_leaf;
  table->gpu_count = GetAmdgpuTopology().gpu_count();
  table->detect_far_jumps = flags()->detect_far_jumps;
  table->globals_have_poison = suspects_poison_everywhere;
  table->poison_map = nullptr;
  if (!has_xnack) {
    table->poison_map =
        reinterpret_cast<PoisonMap *>(bytes + kRecordOffset + RecordSize());
    internal_memset(table->poison_map, 0,
                    __builtin_offsetof(PoisonMap, chunks));
  }
  atomic_store(&table_address, reinterpret_cast<uptr>(table),
               memory_order_release);
}

void DropBoundsTable() {
  atomic_store_relaxed(&table_address, 0);
  unused_records = nullptr;
  record_arrays.clear();
  suspects_poison_everywhere = false;
  unused_leaves.clear();
  delayed.clear();
  atomic_store_relaxed(&delayed_count, 0);
}

BoundsShortage FindBoundsShortage(uptr beg, uptr end) {
  uptr leaves = 0;
  for (uptr addr = RoundDownTo(beg, kLeafSpan); addr < end; addr += kLeafSpan)
    leaves += GetBoundsTable()->LeafOf(addr) == unknown_leaf;
  if (leaves > unused_leaves.size())
    return BoundsShortage::kLeaf;
  return unused_records ? BoundsShortage::kNothing : BoundsShortage::kRecords;
}

static void FreeRecord(BoundsRecord *record) {
  record->next_unused = unused_records;
  unused_records = record;
}

static BoundsRecord *RecordAt(const RecordArray &array, uptr index) {
  return reinterpret_cast<BoundsRecord *>(array.memory + index * RecordSize());
}

void SupplyBoundsTable(BoundsShortage what, void *memory, uptr size) {
  if (what == BoundsShortage::kLeaf)
    return unused_leaves.push_back(MakeLeaf(memory));
  record_arrays.push_back({static_cast<char *>(memory), size / RecordSize()});
  for (uptr i = record_arrays.back().count; i--;)
    FreeRecord(RecordAt(record_arrays.back(), i));
}

void SuspectPoisonEverywhere() {
  BoundsTable *table = GetBoundsTable();
  if (table && !suspects_poison_everywhere)
    for (const RecordArray &array : record_arrays)
      for (uptr i = 0; i < array.count; i++)
        table->NotePoison(RecordAt(array, i));
  suspects_poison_everywhere = true;
}

bool MayBeInBoundsTable(uptr beg, uptr end) {
  return GetBoundsTable() && end > atomic_load_relaxed(&lowest_address) &&
         beg < atomic_load_relaxed(&highest_address);
}

// Null if there is no table, or the page is not in it.
static BoundsRecord *FindRecord(uptr addr) {
  const BoundsTable *table = GetBoundsTable();
  BoundsRecord *record = table ? table->RecordOf(addr) : nullptr;
  return record == unknown_record ? nullptr : record;
}

static BoundsRecord *NewRecord() {
  BoundsRecord *record = unused_records;
  unused_records = record->next_unused;
  *record = {};
  record->has_poison = suspects_poison_everywhere;
  return record;
}

static void PointPagesTo(BoundsRecord *record, uptr beg, uptr end) {
  BoundsTable *table = GetBoundsTable();
  atomic_store_relaxed(&lowest_address,
                       Min(beg, atomic_load_relaxed(&lowest_address)));
  atomic_store_relaxed(&highest_address,
                       Max(end, atomic_load_relaxed(&highest_address)));
  __atomic_thread_fence(__ATOMIC_RELEASE);
  for (uptr page = RoundDownTo(beg, kPage); page < end; page += kPage) {
    BoundsLeaf **leaf = &table->leaves[BoundsTable::IndexOf(page)];
    if (*leaf == unknown_leaf) {
      __atomic_store_n(leaf, unused_leaves.back(), __ATOMIC_RELEASE);
      unused_leaves.pop_back();
    }
    __atomic_store_n(&(*leaf)->records[BoundsLeaf::IndexOf(page)], record,
                     __ATOMIC_RELAXED);
  }
}

static DeviceId SoleGpuOf(const DeviceBlock &block) {
  return block.flags & (DeviceBlock::kAltered | DeviceBlock::kAdopted)
             ? kUnknownDevice
             : block.source.device;
}

static void Describe(const DeviceBlock &block, uptr usable,
                     BoundsRecord *record) {
  // As with the shadow, a free's callbacks may still use the block.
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
  BoundsRecord *record = NewRecord();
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

void UpdateBounds(const DeviceBlock &block, uptr usable) {
  if (BoundsRecord *record = FindRecord(block.beg))
    Describe(block, usable, record);
}

void UpdateBoundsForPeers(const DeviceBlock &block) {
  if (BoundsRecord *record = FindRecord(block.beg))
    SetFilters(record, SoleGpuOf(block));
}

void EnterGlobals(uptr beg, uptr end, bool is_one_variable) {
  BoundsRecord *record = NewRecord();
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
  // For a code object only now, since redzones are not the program's poison.
  record->flags |= BoundsRecord::kHoldsGlobals;
}

static void ClearPoison(BoundsRecord *record, uptr beg, uptr end) {
  const BoundsTable &table = *GetBoundsTable();
  if (record->has_poison && table.poison_map)
    for (uptr page = RoundDownTo(beg, kPage); page < end; page += kPage)
      table.poison_map->Clear(table, page);
  record->has_poison = suspects_poison_everywhere;
}

void ClearPoisonInBounds(const DeviceBlock &block) {
  if (BoundsRecord *record = FindRecord(block.beg))
    ClearPoison(record, block.RealBeg(), block.RealEnd());
}

void RemoveBounds(uptr beg, uptr end) {
  BoundsRecord *record = FindRecord(beg);
  if (!record)
    return;
  PointPagesTo(unknown_record, beg, end);
  ClearPoison(record, beg, end);
  FreeRecord(record);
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
    // The bounds already tell of the block's redzones and its last granule.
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
  end = RoundUpTo(end, ASAN_SHADOW_GRANULARITY);
  for (beg = RoundDownTo(beg, ASAN_SHADOW_GRANULARITY); beg < end;) {
    const uptr page_end = Min(end, RoundUpTo(beg + 1, kPage));
    BoundsRecord *record = FindRecord(beg);
    if (record &&
        (may_add || (record->has_poison && GetBoundsTable()->poison_map)))
      CopyPoisonOfPage(record, beg, page_end);
    beg = page_end;
  }
}

}  // namespace __asan
