//===-- asan_bounds_index.cpp ---------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Maintains the index of the bounds table, which maps an address to the record
// of its block or piece. Kernels read the index while the host changes it.
//
//===----------------------------------------------------------------------===//

#include "asan/core/asan_bounds_index.h"

#include "asan/asan_flags.h"
#include "asan/core/asan_address_span.h"
#include "asan_device/asan_poison_map.h"
#include "sanitizer_common/sanitizer_amdgpu_topology.h"

namespace __asan {

static constexpr uptr kPage = BoundsLeaf::kPageSize;
static constexpr uptr kLeafSpan = uptr{1} << BoundsLeaf::kAddressBits;

namespace {
// A free list for one type of object. Kernels may still read an object that was
// just freed, so its memory never gets another type, and it is reused as late
// as possible.
template <class T>
class Spares {
 public:
  uptr size() const { return ready_.size() + resting_.size(); }
  void Supply(T *object) { ready_.push_back(object); }
  void Put(T *object) { resting_.push_back(object); }
  T *Take() {
    if (ready_.empty()) {
      ready_.swap(resting_);
      __atomic_fetch_add(&GetBoundsTable()->epoch, 1, __ATOMIC_SEQ_CST);
    }
    T *object = ready_.back();
    ready_.pop_back();
    return object;
  }
  void Clear() {
    ready_.clear();
    resting_.clear();
  }

 private:
  InternalMmapVectorNoCtor<T *> ready_, resting_;
};

struct RecordArray {
  char *memory;
  uptr count;
};
}  // namespace

static atomic_uintptr_t table_address;
static BoundsLeaf *unknown_leaf;
static BoundsRecord *unknown_record;
static Spares<BoundsLeaf> spare_leaves;
static Spares<BoundsRecord> spare_records;
static Spares<BoundsRecord> spare_split_pages;  // Each comes with a node.
static Spares<BoundsNode> spare_nodes;
static InternalMmapVectorNoCtor<RecordArray> record_arrays;
static bool suspects_poison_everywhere;
// No address outside this range has ever been entered in the table.
static AddressSpan entered;

BoundsTable *GetBoundsTable() {
  return reinterpret_cast<BoundsTable *>(
      atomic_load(&table_address, memory_order_acquire));
}

bool MayBeInBoundsTable(uptr beg, uptr end) {
  return GetBoundsTable() && entered.MayOverlap(beg, end);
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

static BoundsRecord *MakeRecord(void *memory, u32 flags, BoundsFilter filter) {
  auto *record = static_cast<BoundsRecord *>(memory);
  *record = {};
  record->flags = flags;
  for (uptr gpu = 0; gpu < GetAmdgpuTopology().gpu_count(); gpu++)
    record->filters()[gpu] = filter;
  return record;
}

void StartBoundsTable(void *memory, bool has_xnack) {
  char *bytes = static_cast<char *>(memory);
  unknown_record = MakeRecord(bytes + kRecordOffset, 0, kClosedFilter);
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
  spare_leaves.Clear();
  spare_records.Clear();
  spare_split_pages.Clear();
  spare_nodes.Clear();
  record_arrays.clear();
  suspects_poison_everywhere = false;
}

BoundsShortage FindBoundsShortage(uptr beg, uptr end) {
  uptr leaves = 0;
  for (uptr addr = RoundDownTo(beg, kLeafSpan); addr < end; addr += kLeafSpan)
    leaves += GetBoundsTable()->LeafOf(addr) == unknown_leaf;
  if (leaves > spare_leaves.size())
    return BoundsShortage::kLeaf;
  return spare_records.size() ? BoundsShortage::kNothing
                              : BoundsShortage::kRecords;
}

BoundsShortage FindShortageForPieces(uptr count) {
  constexpr uptr kNodesBelowPage =
      BoundsLeaf::kPageBits / BoundsNode::kBits - 1;
  const uptr borders = 2 * count;
  if (spare_records.size() < count)
    return BoundsShortage::kRecords;
  if (spare_split_pages.size() < borders)
    return BoundsShortage::kSplitPages;
  return spare_nodes.size() < borders * kNodesBelowPage
             ? BoundsShortage::kNodes
             : BoundsShortage::kNothing;
}

static BoundsRecord *RecordAt(const RecordArray &array, uptr index) {
  return reinterpret_cast<BoundsRecord *>(array.memory + index * RecordSize());
}

void SupplyBoundsTable(BoundsShortage what, void *memory, uptr size) {
  char *bytes = static_cast<char *>(memory);
  switch (what) {
    case BoundsShortage::kNothing:
      break;
    case BoundsShortage::kLeaf:
      spare_leaves.Supply(MakeLeaf(memory));
      break;
    case BoundsShortage::kRecords:
      record_arrays.push_back({bytes, size / RecordSize()});
      for (uptr i = record_arrays.back().count; i--;)
        spare_records.Supply(RecordAt(record_arrays.back(), i));
      break;
    case BoundsShortage::kSplitPages:
      for (const uptr step = sizeof(BoundsNode) + RecordSize(); size >= step;
           size -= step, bytes += step)
        spare_split_pages.Supply(
            MakeRecord(bytes + sizeof(BoundsNode), BoundsRecord::kIsSplitPage,
                       {kBeginOfSplitPage, reinterpret_cast<uptr>(bytes)}));
      break;
    case BoundsShortage::kNodes:
      for (uptr i = size / sizeof(BoundsNode); i--;)
        spare_nodes.Supply(static_cast<BoundsNode *>(memory) + i);
      break;
  }
}

void SuspectPoisonEverywhere() {
  BoundsTable *table = GetBoundsTable();
  if (table && !suspects_poison_everywhere)
    for (const RecordArray &array : record_arrays)
      for (uptr i = 0; i < array.count; i++)
        table->NotePoison(RecordAt(array, i));
  suspects_poison_everywhere = true;
}

bool SuspectsPoisonEverywhere() { return suspects_poison_everywhere; }

BoundsRecord *FindBoundsRecord(uptr addr) {
  const BoundsTable *table = GetBoundsTable();
  BoundsRecord *record = table ? table->RecordOf(addr) : nullptr;
  return record == unknown_record ? nullptr : record;
}

BoundsRecord *NewBoundsRecord() {
  BoundsRecord *record = spare_records.Take();
  *record = {};
  record->has_poison = suspects_poison_everywhere;
  return record;
}

void FreeBoundsRecord(BoundsRecord *record) { spare_records.Put(record); }

// An entry of a leaf, or one part of a node. The functions below take the
// number of bytes that it covers as `size`.
using Entry [[gnu::may_alias]] = MailboxU64;

// Returns the node that divides the entry, or null if it is not divided.
static BoundsNode *NodeOf(Entry entry, uptr size) {
  if (size != kPage)
    return entry & BoundsNode::kIsNode
               ? reinterpret_cast<BoundsNode *>(entry - BoundsNode::kIsNode)
               : nullptr;
  auto *record = reinterpret_cast<BoundsRecord *>(entry);
  return record->flags & BoundsRecord::kIsSplitPage
             ? reinterpret_cast<BoundsNode *>(record->filters()->last)
             : nullptr;
}

static void FreeNodes(Entry entry, uptr size) {
  BoundsNode *node = NodeOf(entry, size);
  if (!node)
    return;
  for (const Entry part : node->parts)
    FreeNodes(part, size / BoundsNode::kParts);
  if (size == kPage)
    spare_split_pages.Put(reinterpret_cast<BoundsRecord *>(entry));
  else
    spare_nodes.Put(node);
}

static void Replace(Entry *entry, uptr size, Entry record) {
  const Entry old = *entry;
  __atomic_store_n(entry, record, __ATOMIC_RELEASE);
  FreeNodes(old, size);
}

// Replaces the entry with a node whose parts all point to the entry's record.
static BoundsNode *Divide(Entry *entry, uptr size) {
  const Entry divided =
      size == kPage
          ? reinterpret_cast<uptr>(spare_split_pages.Take())
          : reinterpret_cast<uptr>(spare_nodes.Take()) | BoundsNode::kIsNode;
  BoundsNode *node = NodeOf(divided, size);
  for (MailboxU64 &part : node->parts)
    __atomic_store_n(&part, *entry, __ATOMIC_RELAXED);
  __atomic_store_n(entry, divided, __ATOMIC_RELEASE);
  return node;
}

// Points [beg, end) to `record`, as far as it overlaps the `size` bytes at
// `cell`, which `entry` covers.
static void Assign(Entry *entry, uptr cell, uptr size, uptr beg, uptr end,
                   Entry record) {
  if (*entry == record)
    return;
  if (beg <= cell && cell + size <= end)
    return Replace(entry, size, record);
  BoundsNode *node = NodeOf(*entry, size);
  if (!node)
    node = Divide(entry, size);
  const uptr part_size = size / BoundsNode::kParts;
  bool is_uniform = true;
  for (MailboxU64 &part : node->parts) {
    if (cell < end && cell + part_size > beg)
      Assign(&part, cell, part_size, beg, end, record);
    is_uniform &= part == record;
    cell += part_size;
  }
  if (is_uniform)
    Replace(entry, size, record);
}

// Replaces up to `most` entries while they equal `old`, and returns how many.
static uptr ReplaceRun(Entry *entries, uptr most, Entry old, Entry record) {
  uptr count = 0;
  for (; count < most && entries[count] == old; count++)
    __atomic_store_n(&entries[count], record, __ATOMIC_RELEASE);
  return count;
}

void PointToRecord(BoundsRecord *record, uptr beg, uptr end) {
  BoundsTable *table = GetBoundsTable();
  entered.Add(beg, end);
  const Entry target = reinterpret_cast<uptr>(record ? record : unknown_record);
  for (uptr page = RoundDownTo(beg, kPage); page < end;) {
    BoundsLeaf **leaf = &table->leaves[BoundsTable::IndexOf(page)];
    if (*leaf == unknown_leaf)
      __atomic_store_n(leaf, spare_leaves.Take(), __ATOMIC_RELEASE);
    auto *entry =
        reinterpret_cast<Entry *>(&(*leaf)->records[BoundsLeaf::IndexOf(page)]);
    const Entry old = *entry;
    const bool was_split = NodeOf(old, kPage);
    Assign(entry, page, kPage, beg, end, target);
    page += kPage;
    // The whole pages that follow usually had the same record and no nodes, so
    // they can be replaced in one run.
    const uptr limit = Min(RoundDownTo(end, kPage), RoundUpTo(page, kLeafSpan));
    if (!was_split && page < limit)
      page +=
          kPage * ReplaceRun(entry + 1, (limit - page) / kPage, old, target);
  }
}

}  // namespace __asan
