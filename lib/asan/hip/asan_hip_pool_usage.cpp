//===-- asan_hip_pool_usage.cpp -------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The counts, and the calls that read and reset them.
//
//===----------------------------------------------------------------------===//

#include "asan/hip/asan_hip_pool_usage.h"

#include "asan/core/asan_hip_calls.h"
#include "asan/core/asan_table.h"

namespace __asan {

namespace {

struct PoolUsage {
  uptr key;
  u64 bytes;
  u64 peak_bytes;
  int device;
};

}  // namespace

static RecordTable<PoolUse> uses;
static RecordTable<PoolUsage> pools;

static PoolUse EndPoolUseLocked(uptr addr) SANITIZER_REQUIRES(uses, pools) {
  PoolUse *found = uses.Find(addr);
  if (!found)
    return {};
  const PoolUse use = *found;
  uses.Erase(found);
  pools.Find(use.pool)->bytes -= use.size;
  return use;
}

void BeginPoolUse(const PoolUse &use) {
  if (!use.pool)
    return;
  const TableLock uses_lock(&uses), pools_lock(&pools);
  // A graph's free node may have ended the last use unseen.
  EndPoolUseLocked(use.key);
  *uses.FindOrAdd(use.key) = use;
  PoolUsage *usage = pools.FindOrAdd(use.pool);
  usage->device = use.device;
  usage->bytes += use.size;
  usage->peak_bytes = Max(usage->peak_bytes, usage->bytes);
}

PoolUse EndPoolUse(uptr addr) {
  if (LIKELY(uses.IsEmpty()))
    return {};
  const TableLock uses_lock(&uses), pools_lock(&pools);
  return EndPoolUseLocked(addr);
}

template <class Predicate>
static void ForgetPools(Predicate goes) {
  const TableLock uses_lock(&uses), pools_lock(&pools);
  uses.EraseIf([&](const PoolUse *use) {
    return goes(reinterpret_cast<uptr>(use->pool), use->device);
  });
  pools.EraseIf(
      [&](const PoolUsage *usage) { return goes(usage->key, usage->device); });
}

void ForgetPoolUsageOfDevice(int device) {
  ForgetPools([&](uptr, int owner) { return owner == device; });
}

template <class Visitor>
static void WithUsage(HipPool pool, Visitor visit) {
  const TableLock lock(&pools);
  if (PoolUsage *usage = pools.Find(pool))
    visit(usage);
}

}  // namespace __asan

using namespace __asan;

HIP_INTERCEPTOR(hipMemPoolGetAttribute, HipPool pool, u32 attribute,
                u64 *value) {
  HIP_INTERCEPTOR_ENTER(hipMemPoolGetAttribute, pool, attribute, value);
  const HipError error =
      REAL_HIP(hipMemPoolGetAttribute)(pool, attribute, value);
  if (error == kHipSuccess && attribute == kHipPoolUsedBytes)
    WithUsage(pool, [&](PoolUsage *usage) { *value = usage->bytes; });
  if (error == kHipSuccess && attribute == kHipPoolPeakUsedBytes)
    WithUsage(pool, [&](PoolUsage *usage) { *value = usage->peak_bytes; });
  return error;
}

HIP_INTERCEPTOR(hipMemPoolSetAttribute, HipPool pool, u32 attribute,
                void *value) {
  HIP_INTERCEPTOR_ENTER(hipMemPoolSetAttribute, pool, attribute, value);
  const HipError error =
      REAL_HIP(hipMemPoolSetAttribute)(pool, attribute, value);
  if (error == kHipSuccess && attribute == kHipPoolPeakUsedBytes)
    WithUsage(pool, [](PoolUsage *usage) { usage->peak_bytes = 0; });
  return error;
}

// Another thread may get the handle at once, so the record goes first.
HIP_INTERCEPTOR(hipMemPoolDestroy, HipPool pool) {
  HIP_INTERCEPTOR_ENTER(hipMemPoolDestroy, pool);
  int device = -1;
  WithUsage(pool, [&](PoolUsage *usage) { device = usage->device; });
  // HIP refuses to destroy a default pool.
  HipPool default_pool = nullptr;
  if (device >= 0)
    real_hip::hipDeviceGetDefaultMemPool(&default_pool, device);
  if (pool != default_pool)
    ForgetPools(
        [&](uptr key, int) { return key == reinterpret_cast<uptr>(pool); });
  return REAL_HIP(hipMemPoolDestroy)(pool);
}
