//===-- asan_shared_shadow_pools.cpp --------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Sizes and allocates the pools for the shadow of shared memory.
//
//===----------------------------------------------------------------------===//

#include "asan/kernel/asan_shared_shadow_pools.h"

#include "asan/asan_flags.h"
#include "asan/core/asan_table.h"
#include "sanitizer_common/sanitizer_amdgpu_topology.h"
#include "sanitizer_common/sanitizer_hsa_calls.h"

namespace __asan {

static TableMutex pools_mutex;
static SharedShadowPool pools[kDeviceIdCount]
                             [kSharedShadowModeCount] SANITIZER_GUARDED_BY(
                                 pools_mutex);

namespace {
struct GpuMemory {
  HsaHandle vram;
  uptr shared_size;  // Of one compute unit.
};
}  // namespace

static HsaStatus NotePool(HsaHandle pool, void *result) {
  GpuMemory *memory = static_cast<GpuMemory *>(result);
  u32 segment = 0, pool_flags = 0;
  real::hsa_amd_memory_pool_get_info(pool, kHsaPoolSegment, &segment);
  if (segment == kHsaSegmentGroup)
    real::hsa_amd_memory_pool_get_info(pool, kHsaPoolSize,
                                       &memory->shared_size);
  else if (!real::hsa_amd_memory_pool_get_info(pool, kHsaPoolGlobalFlags,
                                               &pool_flags) &&
           (pool_flags & kHsaPoolIsCoarseGrained) && !memory->vram)
    memory->vram = pool;
  return kHsaSuccess;
}

static SharedShadowPool MakePool(DeviceId device,
                                 const SharedShadowMode &mode) {
  constexpr uptr kUnits = SharedShadowPool::kUnitsInRow;
  // The alignment keeps the shadows of two workgroups out of one cache line.
  constexpr uptr kAlignment = 256, kMostRows = 1 << 20;
  const HsaHandle agent = GetAmdgpuTopology().AgentOf(device);
  GpuMemory memory = {};
  u32 compute_units = 0;
  real::hsa_amd_agent_iterate_memory_pools(agent, NotePool, &memory);
  real::hsa_agent_get_info(agent, kHsaAgentComputeUnits, &compute_units);

  const uptr row_size =
      RoundUpTo(memory.shared_size / 4 * mode.most_bytes_per_word +
                    SharedShadowPool::kLargestHeader,
                kUnits * kAlignment);
  // One row holds the shadow of one compute unit. The extra rows make up for
  // what gaps and rounding waste.
  uptr rows = compute_units + compute_units / 4 + 1;
  if (flags()->shared_shadow_size_mb > 0)
    rows = Min(kMostRows,
               ((static_cast<uptr>(flags()->shared_shadow_size_mb) << 20) +
                row_size - 1) /
                   row_size);
  // The directory is a hash table. It is kept at most half full, so that a
  // lookup hardly ever runs out of probes.
  const uptr entries = RoundUpToPowerOfTwo(2 * rows * kUnits);
  const uptr directory_size = entries * sizeof(SharedShadowEntry);
  const uptr tables_size =
      RoundUpTo(directory_size + rows * sizeof(u64), kAlignment);
  const uptr size = tables_size + rows * row_size;

  void *start = nullptr;
  if (real::hsa_amd_memory_pool_allocate(memory.vram, size, 0, &start))
    return {};
  if (real::hsa_amd_memory_fill(start, 0, tables_size / sizeof(u32))) {
    real::hsa_amd_memory_pool_free(start);
    return {};
  }
  VReport(1, "%s: amdgpu: the checks '%s' take %zu KiB of device %d\n",
          SanitizerToolName, mode.name, size >> 10, device);
  const uptr beg = reinterpret_cast<uptr>(start);
  return {beg,
          beg + directory_size,
          beg + tables_size,
          static_cast<u32>(entries - 1),
          static_cast<u32>(rows),
          row_size / kUnits};
}

static void FreePool(const SharedShadowPool &pool) {
  if (pool.directory)
    real::hsa_amd_memory_pool_free(reinterpret_cast<void *>(pool.directory));
}

// Stores `offer` unless the device already has a pool, and returns the stored
// pool.
static SharedShadowPool Settle(DeviceId device, uptr mode,
                               const SharedShadowPool &offer) {
  const TableLock lock(&pools_mutex);
  SharedShadowPool &pool = pools[device][mode];
  if (!pool.directory)
    pool = offer;
  return pool;
}

SharedShadowPool OpenSharedShadowPool(DeviceId device, uptr mode) {
  if (const SharedShadowPool known = Settle(device, mode, {}); known.directory)
    return known;
  const SharedShadowPool made = MakePool(device, kSharedShadowModes[mode]);
  const SharedShadowPool kept = Settle(device, mode, made);
  if (kept.directory != made.directory)
    FreePool(made);
  return kept;
}

void CloseSharedShadowPools() {
  for (uptr device = 0; device < kDeviceIdCount; device++)
    for (uptr mode = 0; mode < kSharedShadowModeCount; mode++)
      FreePool(Settle(device, mode, {}));
  ForgetSharedShadowPools();
}

void ForgetSharedShadowPools() {
  const TableLock lock(&pools_mutex);
  internal_memset(pools, 0, sizeof(pools));
}

}  // namespace __asan
