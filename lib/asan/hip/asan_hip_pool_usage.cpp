//===-- asan_hip_pool_usage.cpp -------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Computes the statistics that each of HIP's pools would have without our
// padding and quarantine. It models HIP's rules: a pool serves a request from
// its smallest unused block that fits, and releases unused blocks at waits and
// when it is trimmed.
//
//===----------------------------------------------------------------------===//

#include "asan/hip/asan_hip_pool_usage.h"

#include "asan/core/asan_hip_calls.h"
#include "asan/core/asan_table.h"
#include "asan/hip/asan_hip_pool_heap.h"

namespace __asan {

namespace {
struct Count {
  u64 now, peak;
  void Add(u64 bytes) { peak = Max(peak, now += bytes); }
};

struct PoolUsage {
  uptr key;
  uptr number;
  int device;
  bool may_keep_blocks, has_kept_blocks;
  bool has_heap;
  // From HIP 6 on, a free releases all unused blocks if the pool has more
  // unused bytes than used ones.
  bool releases_at_free;
  u64 release_threshold;
  Count used, reserved;
  u64 unused;
  uptr live_blocks;
};

// The unused blocks of one size in one pool.
struct UnusedBlocks {
  uptr key;
  uptr count;
};

struct CountedUse : PoolUse {
  uptr block_size;  // The size of the block that HIP would have chosen.
};
}  // namespace

static RecordTable<CountedUse> uses;
static RecordTable<PoolUsage> pools;
static RecordTable<UnusedBlocks> unused;
static uptr pool_count SANITIZER_GUARDED_BY(pools);

// A pool's keys are adjacent, and fall as the size grows. So Floor() finds the
// smallest block that fits.
static constexpr uptr kSizeBits = 42, kLargestSize = (uptr{1} << kSizeBits) - 1;

static uptr KeyOf(const PoolUsage &pool, uptr size) {
  return pool.number << kSizeBits | (kLargestSize - Min(size, kLargestSize));
}

// Returns the size of the smallest unused block that fits, or 0.
static uptr TakeUnused(PoolUsage *pool, uptr size) {
  const TableLock lock(&unused);
  UnusedBlocks *blocks = unused.Floor(KeyOf(*pool, size));
  if (!blocks || blocks->key < KeyOf(*pool, kLargestSize))
    return 0;
  size = KeyOf(*pool, 0) - blocks->key;
  pool->unused -= size;
  if (!--blocks->count)
    unused.Erase(blocks);
  return size;
}

static void ReleaseDownTo(PoolUsage *pool, u64 kept_bytes) {
  while (pool->unused > kept_bytes) pool->reserved.now -= TakeUnused(pool, 0);
}

// Returns whether a free makes the pool release its unused blocks.
static bool ReleaseAtFree(PoolUsage *pool) {
  const bool releases = pool->releases_at_free && pool->unused > pool->used.now;
  if (releases)
    ReleaseDownTo(pool, 0);
  return releases;
}

static PoolUsage *UsageOf(HipPool pool, int device) SANITIZER_REQUIRES(pools) {
  PoolUsage *usage = pools.FindOrAdd(pool);
  if (!usage->number) {
    usage->number = ++pool_count;
    usage->device = device;
  }
  return usage;
}

template <class Visitor>
static void WithUsage(HipPool pool, Visitor visit) {
  const TableLock lock(&pools);
  if (PoolUsage *usage = pools.Find(pool))
    visit(usage);
}

static PoolUse EndPoolUseLocked(uptr addr) SANITIZER_REQUIRES(uses, pools) {
  CountedUse *found = uses.Find(addr);
  if (!found)
    return {};
  const CountedUse use = *found;
  uses.Erase(found);
  PoolUsage *pool = pools.Find(use.pool);
  if (!pool)
    return {};
  ReleaseAtFree(pool);
  pool->used.now -= pool->has_heap ? use.size : use.block_size;
  pool->live_blocks--;
  pool->unused += use.block_size;
  const TableLock lock(&unused);
  unused.FindOrAdd(KeyOf(*pool, use.block_size))->count++;
  return {use.key, use.size, use.pool, use.device};
}

static bool IsKnown(HipPool pool) {
  const TableLock lock(&pools);
  return pools.Find(pool);
}

// HIP makes a device's default pool without a call of the program's.
static void MeetPool(HipPool pool, int device) {
  if (IsKnown(pool))
    return;
  HipPool default_pool = nullptr;
  u64 threshold = 0;
  real_hip::hipDeviceGetDefaultMemPool(&default_pool, device);
  real_hip::hipMemPoolGetAttribute(pool, kHipPoolReleaseThreshold, &threshold);
  const TableLock lock(&pools);
  PoolUsage *usage = UsageOf(pool, device);
  usage->may_keep_blocks = pool == default_pool;
  usage->release_threshold = threshold;
}

void BeginPoolUse(PoolUse use) {
  if (!use.pool)
    return;
  MeetPool(use.pool, use.device);
  const bool has_heap = IsInPoolHeap(use.key),
             releases_at_free = HipIsAtLeast(6);
  const TableLock uses_lock(&uses), pools_lock(&pools);
  // A graph's free node may have freed the earlier allocation at this address
  // without our seeing it.
  EndPoolUseLocked(use.key);
  PoolUsage *pool = UsageOf(use.pool, use.device);
  pool->has_heap = has_heap;
  pool->releases_at_free = releases_at_free;
  uptr block_size = TakeUnused(pool, use.size);
  if (!block_size)
    pool->reserved.Add(block_size = use.size);
  pool->used.Add(has_heap ? use.size : block_size);
  pool->live_blocks++;
  *uses.FindOrAdd(use.key) = {use, block_size};
}

PoolUse EndPoolUse(uptr addr) {
  if (LIKELY(uses.IsEmpty()))
    return {};
  const TableLock uses_lock(&uses), pools_lock(&pools);
  return EndPoolUseLocked(addr);
}

bool CountsPoolUsage() { return !pools.IsEmpty(); }

uptr CountLivePoolBlocks(int device) {
  uptr count = 0;
  const TableLock lock(&pools);
  pools.ForEach([&](const PoolUsage *pool) {
    count += pool->device == device ? pool->live_blocks : 0;
  });
  return count;
}

void NotePoolCreated(HipPool pool, const HipPoolProperties &properties) {
  const TableLock lock(&pools);
  UsageOf(pool, properties.device)->may_keep_blocks = !properties.max_size;
}

void NotePoolAttributeSet(HipPool pool, u32 attribute, const void *value) {
  WithUsage(pool, [&](PoolUsage *usage) {
    if (attribute == kHipPoolReleaseThreshold)
      usage->release_threshold = *static_cast<const u64 *>(value);
    else if (attribute == kHipPoolPeakUsedBytes)
      usage->used.peak = 0;
    else if (attribute == kHipPoolPeakReservedBytes)
      usage->reserved.peak = 0;
  });
}

void NotePoolTrimmed(HipPool pool, uptr kept_bytes) {
  WithUsage(pool, [&](PoolUsage *usage) { ReleaseDownTo(usage, kept_bytes); });
}

bool NoteFreeOutsidePools(int device) {
  bool has_released = false;
  const TableLock lock(&pools);
  pools.ForEach([&](PoolUsage *pool) {
    has_released |= pool->device == device && ReleaseAtFree(pool);
  });
  return has_released;
}

void NotePoolsReleaseMemory(int device) {
  const TableLock lock(&pools);
  pools.ForEach([&](PoolUsage *pool) {
    if (pool->device == device)
      ReleaseDownTo(pool, pool->release_threshold);
  });
}

template <class Predicate>
static void ForgetPools(Predicate goes) {
  const TableLock uses_lock(&uses);
  bool has_uses = false;
  {
    const TableLock pools_lock(&pools);
    pools.EraseIf([&](PoolUsage *pool) {
      if (!goes(*pool))
        return false;
      ReleaseDownTo(pool, 0);
      has_uses |= pool->used.now != 0;
      return true;
    });
  }
  if (has_uses)
    uses.EraseIf([](const CountedUse *use) { return !IsKnown(use->pool); });
}

void ForgetPoolUsage(HipPool pool) {
  ForgetPools([&](const PoolUsage &usage) {
    return usage.key == reinterpret_cast<uptr>(pool);
  });
}

void ForgetPoolUsageOfDevice(int device) {
  ForgetPools([&](const PoolUsage &usage) { return usage.device == device; });
}

int DeviceOfPool(HipPool pool) {
  int device = -1;
  WithUsage(pool, [&](const PoolUsage *usage) { device = usage->device; });
  return device;
}

int NoteBlockIsKeptFrom(HipPool pool) {
  int device = -1;
  WithUsage(pool, [&](PoolUsage *usage) {
    usage->has_kept_blocks = usage->may_keep_blocks;
    if (usage->may_keep_blocks)
      device = usage->device;
  });
  return device;
}

void CorrectPoolAttribute(HipPool pool, u32 attribute, u64 *value) {
  const bool is_padded = HipIsAtLeast(7);
  WithUsage(pool, [&](const PoolUsage *usage) {
    if (!usage->has_kept_blocks && !is_padded)
      return;
    const auto mapped = [&](u64 bytes) {
      return Min<u64>(
          *value, usage->has_heap ? RoundUpTo(bytes, kPoolHeapMapping) : bytes);
    };
    if (attribute == kHipPoolUsedBytes)
      *value = usage->used.now;
    else if (attribute == kHipPoolPeakUsedBytes)
      *value = usage->used.peak;
    else if (attribute == kHipPoolReservedBytes)
      *value = mapped(usage->reserved.now);
    else if (attribute == kHipPoolPeakReservedBytes)
      *value = mapped(usage->reserved.peak);
  });
}

void ListPoolsWithKeptBlocks(int device, Vector<HipPool> *list) {
  const TableLock lock(&pools);
  pools.ForEach([&](const PoolUsage *pool) {
    if (pool->device == device && pool->has_kept_blocks)
      list->PushBack(reinterpret_cast<HipPool>(pool->key));
  });
}

}  // namespace __asan
