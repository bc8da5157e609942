//===-- asan_written_map.cpp ----------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Maintains the host's side of the map that tells kernels built with
// --checks=uninit which bytes of device blocks have been written.
//
//===----------------------------------------------------------------------===//

#include "asan/core/asan_written_map.h"

#include "asan/asan_flags.h"
#include "asan/asan_interceptors_memintrinsics.h"
#include "asan/core/asan_bounds_memory.h"
#include "asan_device/asan_written_layout.h"
#include "sanitizer_common/sanitizer_address_map.h"
#include "sanitizer_common/sanitizer_amdgpu_topology.h"
#include "sanitizer_common/sanitizer_hsa_calls.h"

namespace __asan {

static constexpr uptr kPage = WrittenLeaf::kPageSize;
static constexpr uptr kLeafSpan = uptr{1} << WrittenLeaf::kAddressBits;
// This byte is chosen because no common value consists of repetitions of it.
static constexpr u8 kDefaultFillByte = 0xcb;

namespace {
struct TrackedBlock {
  uptr beg, end;
  u8 *states;
  bool stays_written;
};
}  // namespace

static atomic_uint8_t is_wanted;

// The variables below are guarded by the allocator's lock.
static WrittenMap *map;
static WrittenLeaf *untracked_leaf;
static AddressMap<TrackedBlock> blocks;
// The blocks that may have unwritten bytes. Only their pages point to states in
// the map. Otherwise a kernel's copy could make bytes of another block
// unwritten without the host knowing.
static AddressMap<TrackedBlock> unwritten_blocks;
static RecordPool<TrackedBlock> records;
// The states of blocks that are gone. Freeing them calls the HSA runtime, which
// cannot be done under the lock.
static InternalMmapVectorNoCtor<u8 *> unused_states;

void StartTrackingWrites() { atomic_store_relaxed(&is_wanted, 1); }
bool WritesAreTracked() { return atomic_load_relaxed(&is_wanted); }

static TrackedBlock *LastIn(const AddressMap<TrackedBlock> &list, uptr beg,
                            uptr end) {
  TrackedBlock *block = beg < end ? list.Floor(end - 1) : nullptr;
  return block && block->end > beg ? block : nullptr;
}

static TrackedBlock *UnwrittenBlockAt(uptr addr) {
  return LastIn(unwritten_blocks, addr, addr + 1);
}

static u8 *StateOf(const TrackedBlock &block, uptr addr) {
  return block.states + (addr - block.beg) / kWordSize;
}

// Sets the state of [beg, end) to `state`. Words that are only partly in the
// range are updated atomically, since kernels may be writing their other bytes.
static void SetStates(const TrackedBlock &block, uptr beg, uptr end, u8 state) {
  const auto set_byte = [&](uptr addr) {
    const u8 bit = 1 << addr % kWordSize;
    if (!(state & bit))
      __atomic_fetch_and(StateOf(block, addr), ~bit, __ATOMIC_RELAXED);
    __atomic_fetch_or(StateOf(block, addr), state & (bit | kWordIsFilled),
                      __ATOMIC_RELAXED);
  };
  for (; beg < end && beg % kWordSize; beg++) set_byte(beg);
  for (; beg < end && end % kWordSize; end--) set_byte(end - 1);
  // The C library's memset is many times faster than internal_memset.
  REAL(memset)(StateOf(block, beg), state, (end - beg) / kWordSize);
}

static void PointPages(const TrackedBlock &block, bool to_own_states) {
  for (uptr page = block.beg; page < block.end; page += kPage)
    __atomic_store_n(&map->leaves[WrittenMap::IndexOf(page)]
                          ->states[WrittenLeaf::IndexOf(page)],
                     to_own_states ? StateOf(block, page) : map->untracked,
                     __ATOMIC_RELEASE);
}

static void MarkWholeBlock(TrackedBlock *block) {
  SetStates(*block, block->beg, block->end, kWordIsWritten);
  PointPages(*block, /*to_own_states=*/false);
  unwritten_blocks.Erase(block->beg);
}

static void MarkAllBlocks() {
  while (TrackedBlock *block = unwritten_blocks.Floor(~uptr{0}))
    MarkWholeBlock(block);
}

// If a kernel has made writes that it could not record, marks every block as
// written, which lets kernels report again. Call it before making any byte
// unwritten.
static void TakeInUnseenWrites() {
  if (!__atomic_load_n(&map->unseen_writes, __ATOMIC_RELAXED))
    return;
  u32 state = WrittenMap::kBeingMarked;
  __atomic_store_n(&map->unseen_writes, state, __ATOMIC_SEQ_CST);
  MarkAllBlocks();
  __atomic_compare_exchange_n(&map->unseen_writes, &state, WrittenMap::kNone,
                              false, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED);
}

static void NoteUnwrittenBytes(TrackedBlock *block) {
  TakeInUnseenWrites();
  if (UnwrittenBlockAt(block->beg))
    return;
  unwritten_blocks.Insert(block->beg, block);
  PointPages(*block, /*to_own_states=*/true);
}

static void EndTracking(uptr beg, uptr end) {
  while (TrackedBlock *block = LastIn(blocks, beg, end)) {
    if (map) {
      PointPages(*block, /*to_own_states=*/false);
      unused_states.push_back(block->states);
    }
    if (UnwrittenBlockAt(block->beg))
      unwritten_blocks.Erase(block->beg);
    blocks.Erase(block->beg);
    records.Free(block);
  }
}

void EndTrackingIn(const DeviceBlock &block) {
  if (UNLIKELY(map))
    EndTracking(block.RealBeg(), block.RealEnd());
}

static WrittenLeaf *NewLeaf(WrittenMap *owner) {
  auto *leaf =
      static_cast<WrittenLeaf *>(AllocateForKernels(sizeof(WrittenLeaf)));
  if (leaf)
    for (u8 *&states : leaf->states) states = owner->untracked;
  return leaf;
}

uptr OpenWrittenMap() {
  StartTrackingWrites();
  if (WrittenMap *known = WithAllocatorLock([] { return map; }))
    return reinterpret_cast<uptr>(known);
  const ScopedHsaCall call(HsaFunction::hsa_memory_allocate);
  auto *made = static_cast<WrittenMap *>(
      call.admitted() ? AllocateForKernels(sizeof(WrittenMap)) : nullptr);
  WrittenLeaf *leaf = made ? NewLeaf(made) : nullptr;
  if (!leaf)
    return 0;
  for (WrittenLeaf *&each : made->leaves) each = leaf;
  internal_memset(made->untracked, kWordIsWritten, sizeof(made->untracked));
  made->unseen_writes = WrittenMap::kNone;
  const int chosen = flags()->device_malloc_fill_byte;
  made->fill_byte = chosen >= 0 ? chosen : kDefaultFillByte;
  return WithAllocatorLock([&] {
    if (!map) {
      map = made;
      untracked_leaf = leaf;
    }
    return reinterpret_cast<uptr>(map);
  });
}

static bool AddLeaves(WrittenMap *owner, uptr beg, uptr end) {
  for (uptr addr = RoundDownTo(beg, kLeafSpan); addr < end; addr += kLeafSpan) {
    WrittenLeaf **slot = &owner->leaves[WrittenMap::IndexOf(addr)];
    WrittenLeaf *old = __atomic_load_n(slot, __ATOMIC_ACQUIRE);
    if (old != untracked_leaf)
      continue;
    WrittenLeaf *leaf = NewLeaf(owner);
    if (!leaf)
      return false;
    __atomic_compare_exchange_n(slot, &old, leaf, false, __ATOMIC_RELEASE,
                                __ATOMIC_RELAXED);
  }
  return true;
}

static void FreeUnusedStates() {
  InternalMmapVector<u8 *> unused;
  WithAllocatorLock([&] { unused.swap(unused_states); });
  for (u8 *states : unused) real::hsa_memory_free(states);
}

// Allocates a block's states. Those past the block's end are set to written,
// since the check of an access at the end may read a little further. The caller
// sets the others.
static u8 *NewStates(uptr block_size) {
  const uptr size = (RoundUpTo(block_size, kPage) + kLongestPeek) / kWordSize;
  void *states = nullptr;
  if (real::hsa_memory_allocate(GetAmdgpuTopology().host_pool(), size,
                                &states) != kHsaSuccess)
    return nullptr;
  VReport(2, "%s: amdgpu: %zu bytes of state for a block of %zu\n",
          SanitizerToolName, RoundUpTo(size, kPage), block_size);
  const uptr whole = block_size / kWordSize;
  internal_memset(static_cast<u8 *>(states) + whole, kWordIsWritten,
                  size - whole);
  return static_cast<u8 *>(states);
}

int TrackNewBlock(uptr beg) {
  DeviceBlock block;
  if (LIKELY(!WritesAreTracked()) || !GetDeviceAllocator().Find(beg, &block) ||
      block.beg != beg || block.IsHostMemory() ||
      (block.flags & DeviceBlock::kExported))
    return -1;
  const ScopedHsaCall call(HsaFunction::hsa_memory_allocate);
  if (!call.admitted())
    return -1;
  FreeUnusedStates();
  auto *owner = reinterpret_cast<WrittenMap *>(OpenWrittenMap());
  u8 *states = owner && AddLeaves(owner, beg, block.End())
                   ? NewStates(block.size)
                   : nullptr;
  static atomic_uint8_t warned;
  if (!states && !atomic_exchange(&warned, 1, memory_order_relaxed))
    Report(
        "WARNING: %s: no pinned memory is left for --checks=uninit; some "
        "blocks count as written\n",
        SanitizerToolName);
  if (!states)
    return -1;
  const TrackedBlock made = {beg, block.End(), states, false};
  SetStates(made, made.beg, made.end, kWordIsFilled);
  return WithAllocatorLock([&]() -> int {
    if (!map)
      return -1;
    EndTracking(block.RealBeg(), block.RealEnd());
    TrackedBlock *tracked = records.Allocate();
    *tracked = made;
    blocks.Insert(beg, tracked);
    NoteUnwrittenBytes(tracked);
    return map->fill_byte;
  });
}

// The map and its leaves come from AllocateForKernels(), so CloseBoundsTable()
// frees them.
void CloseWrittenMap() {
  WithAllocatorLock([] {
    EndTracking(0, ~uptr{0});
    map = nullptr;
  });
  FreeUnusedStates();
}

void ForgetWrittenMap() {
  WithAllocatorLock([] {
    map = nullptr;
    EndTracking(0, ~uptr{0});
    unused_states.clear();
  });
}

template <class Change>
static void ChangeMap(Change change) {
  if (UNLIKELY(WritesAreTracked()))
    WithAllocatorLock(change);
}

void MarkWritten(uptr beg, uptr size) {
  ChangeMap([&] {
    TrackedBlock *block = UnwrittenBlockAt(beg);
    if (block)
      SetStates(*block, beg, beg + Min(size, block->end - beg), kWordIsWritten);
  });
}

void MarkAllWritten() { ChangeMap(MarkAllBlocks); }

void MarkUnwritten(uptr beg, uptr size) {
  ChangeMap([&] {
    TrackedBlock *block = LastIn(blocks, beg, beg + 1);
    if (!block || block->stays_written)
      return;
    NoteUnwrittenBytes(block);
    SetStates(*block, beg, beg + Min(size, block->end - beg), 0);
  });
}

void StopTrackingBlock(uptr addr) {
  ChangeMap([&] {
    if (TrackedBlock *block = UnwrittenBlockAt(addr))
      MarkWholeBlock(block);
    if (TrackedBlock *block = LastIn(blocks, addr, addr + 1))
      block->stays_written = true;
  });
}

bool MayBeUnwritten(uptr addr) {
  return WritesAreTracked() &&
         WithAllocatorLock([&] { return UnwrittenBlockAt(addr) != nullptr; });
}

void CarryUnwritten(uptr dst, uptr src, uptr size) {
  ChangeMap([&] {
    TrackedBlock *to = LastIn(blocks, dst, dst + 1);
    if (!to || to->stays_written)
      return;
    NoteUnwrittenBytes(to);
    const TrackedBlock *from = UnwrittenBlockAt(src);
    if (!from)
      return;
    size = Min(size, Min(to->end - dst, from->end - src));
    for (uptr at = 0; at < size;) {
      const u8 state = *StateOf(*from, src + at);
      const bool is_word = size - at >= kWordSize &&
                           (src + at) % kWordSize == 0 &&
                           (dst + at) % kWordSize == 0;
      if (is_word)
        *StateOf(*to, dst + at) = state;
      else if (!(state >> (src + at) % kWordSize & 1))
        SetStates(*to, dst + at, dst + at + 1, state & kWordIsFilled);
      at += is_word ? kWordSize : 1;
    }
  });
}

}  // namespace __asan
