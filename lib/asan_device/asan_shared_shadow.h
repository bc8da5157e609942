//===-- asan_shared_shadow.h ------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Gives a running workgroup zeroed global memory, as the shadow of its shared
// memory. Nothing is kept in shared memory itself, whose size must not change.
// So a wave finds the shadow by looking its workgroup up in the pool's
// directory.
//
// Nothing here waits for another workgroup. A workgroup that finds no room in
// the pool runs without a shadow.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_SHARED_SHADOW_H
#define ASAN_SHARED_SHADOW_H

#include "asan_bounds_shadow.h"
#include "asan_gpu_report.h"
#include "asan_shared_shadow_layout.h"

#define GPU_GLOBAL __attribute__((address_space(1)))

// The symbol is linked only into modules whose code refers to the pool.
#define DEFINE_SHARED_SHADOW_POOL(symbol)                     \
  extern "C" {                                                \
  __attribute__((weak, visibility("protected"))) GPU_CONSTANT \
      __asan::SharedShadowPool symbol = {};                   \
  }

namespace __asan {

// A work-item's handle to its workgroup's shadow. Instrumented code passes it
// around as `Words`.
struct SharedShadow {
  using Words = u32 __attribute__((ext_vector_type(4)));

  GPU_INLINE static SharedShadow From(Words words) {
    return __builtin_bit_cast(SharedShadow, words);
  }
  GPU_INLINE Words ToWords() const { return __builtin_bit_cast(Words, *this); }

  // Never true if the workgroup has no shadow.
  GPU_INLINE bool Covers(u32 offset, u32 size) const {
    return offset < shared_size && size <= shared_size - offset;
  }

  uptr address;     // Aligned to 32 bytes, or zero.
  u32 shared_size;  // Zero without a shadow.
  u32 work_item;    // The linear id in the workgroup. Waves take ids in order.
};

template <class T>
GPU_INLINE GPU_GLOBAL T *GlobalAt(uptr address) {
  return reinterpret_cast<GPU_GLOBAL T *>(address);
}

template <class T>
GPU_INLINE T PacketField(uptr offset) {
  return *reinterpret_cast<const GPU_CONSTANT T *>(GetPacket() + offset);
}

// The workgroup's static and dynamic shared memory together, in bytes.
GPU_INLINE u32 GetSharedSize() { return PacketField<u32>(28); }

constexpr u32 kMostWaves = 32;

GPU_INLINE u32 WaveOf(u32 work_item) {
  // LLVM 19 learns the wave size too late to turn a division into a shift.
  return work_item >> (__builtin_amdgcn_wavefrontsize() == 32 ? 5 : 6);
}

struct WorkgroupShape {
  // In HSA, the last workgroup along an axis may be cut short.
  GPU_INLINE static u32 Extent(u32 axis, u32 workgroup) {
    const u32 full = PacketField<unsigned short>(4 + 2 * axis);
    const u32 left = PacketField<u32>(12 + 4 * axis) - workgroup * full;
    return left < full ? left : full;
  }

  GPU_INLINE u32 Size() const { return x * y * z; }

  GPU_INLINE u32 OwnNumber() const {
    return (__builtin_amdgcn_workitem_id_z() * y +
            __builtin_amdgcn_workitem_id_y()) *
               x +
           __builtin_amdgcn_workitem_id_x();
  }

  const u32 x = Extent(0, __builtin_amdgcn_workgroup_id_x());
  const u32 y = Extent(1, __builtin_amdgcn_workgroup_id_y());
  const u32 z = Extent(2, __builtin_amdgcn_workgroup_id_z());
};

namespace shared_shadow {

using Pool = const GPU_CONSTANT SharedShadowPool;

// Records what a workgroup has taken from the pool. It lies in front of the
// workgroup's shadow.
struct alignas(32) Lease {
  uptr entry;
  uptr row_mask;  // The address of the row's mask.
  uptr units;     // This workgroup's bits in that mask.
  u32 live_work_items;
  u32 live_in_wave[kMostWaves];
};

GPU_INLINE GPU_GLOBAL Lease *LeaseOf(const SharedShadow &shadow) {
  return GlobalAt<Lease>(shadow.address) - 1;
}

constexpr u32 kProbes = 32;

// The key is a hash, so two running workgroups have the same key with a chance
// of 1 in 2^63.
GPU_INLINE uptr GetWorkgroupKey() {
  constexpr uptr kFactor = 0x9e3779b97f4a7c15;
  uptr key = GetPacket() * kFactor + GetPacketIndex();
  key = key * kFactor + __builtin_amdgcn_workgroup_id_z();
  key = key * kFactor + __builtin_amdgcn_workgroup_id_y();
  key = key * kFactor + __builtin_amdgcn_workgroup_id_x();
  return key * kFactor | uptr{1} << 63;
}

// Probes the directory for `key`. Returns the first entry for which `accept` is
// true, or null.
template <class Accept>
GPU_INLINE GPU_GLOBAL SharedShadowEntry *Probe(Pool &pool, uptr key,
                                               Accept accept) {
  u32 index = key >> 40;
#pragma nounroll
  for (u32 probe = 0; probe < kProbes; probe++, index += key >> 20 | 1) {
    auto *entry =
        GlobalAt<SharedShadowEntry>(pool.directory) + (index & pool.entry_mask);
    if (accept(entry))
      return entry;
  }
  return nullptr;
}

// Returns a mask of the positions at which `mask` has `length` zeros in a row.
GPU_INLINE uptr FindGaps(uptr mask, u32 length) {
  uptr starts = ~mask;
  for (u32 known = 1, step; known < length; known += step) {
    step = Min(known, length - known);
    starts &= starts >> step;
  }
  return starts;
}

GPU_INLINE void GiveBack(uptr row_mask, uptr units) {
  __scoped_atomic_fetch_and(GlobalAt<uptr>(row_mask), ~units, __ATOMIC_RELEASE,
                            __MEMORY_SCOPE_DEVICE);
}

// Takes units and a directory entry for the workgroup. Only one work-item calls
// it. Returns whether there was room.
GPU_INLINE bool Take(Pool &pool, u32 size, u32 work_items) {
  constexpr u32 kUnits = SharedShadowPool::kUnitsInRow;
  // A compare-and-swap fails only when another workgroup has made progress.
  constexpr u32 kMostLostAttempts = 1 << 16;
  if (!pool.row_count)
    return false;
  const u32 unit_size = pool.unit_size;
  const u32 count = (u32{sizeof(Lease)} + size + unit_size - 1) / unit_size;
  if (count > kUnits)
    return false;
  const uptr key = GetWorkgroupKey();
  u32 row =
      static_cast<uptr>(static_cast<u32>(key >> 31)) * pool.row_count >> 32;
  for (u32 full = 0, lost = 0;
       full < pool.row_count && lost < kMostLostAttempts;) {
    const uptr row_mask = pool.masks + row * sizeof(uptr);
    uptr taken = __scoped_atomic_load_n(
        GlobalAt<uptr>(row_mask), __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
    const uptr gaps = FindGaps(taken, count);
    if (!gaps) {
      full++;
      row = row + 1 < pool.row_count ? row + 1 : 0;
      continue;
    }
    const u32 first = __builtin_ctzll(gaps);
    const uptr units = ~uptr{0} >> (kUnits - count) << first;
    if (!__scoped_atomic_compare_exchange_n(
            GlobalAt<uptr>(row_mask), &taken, taken | units, false,
            __ATOMIC_ACQUIRE, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE)) {
      lost++;
      continue;
    }
    auto *entry = Probe(pool, key, [&](auto *candidate) {
      uptr owner = 0;
      // The entry may still hold this key, from a workgroup of an earlier queue
      // that never gave its shadow back.
      return __scoped_atomic_compare_exchange_n(
                 &candidate->workgroup, &owner, key, false, __ATOMIC_ACQUIRE,
                 __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE) ||
             owner == key;
    });
    if (!entry) {
      GiveBack(row_mask, units);
      return false;
    }
    auto *lease =
        GlobalAt<Lease>(pool.units + uptr{row * kUnits + first} * unit_size);
    lease->entry = reinterpret_cast<uptr>(entry);
    lease->row_mask = row_mask;
    lease->units = units;
    lease->live_work_items = work_items;
    entry->address = reinterpret_cast<uptr>(lease + 1);
    return true;
  }
  return false;
}

GPU_INLINE void Synchronize() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

}  // namespace shared_shadow

// Looks up the shadow that the kernel has claimed. Any function that the kernel
// calls may use this.
GPU_INLINE SharedShadow FindSharedShadow(shared_shadow::Pool &pool) {
  if (!GetSharedSize() || !pool.row_count)
    return {};
  const uptr key = shared_shadow::GetWorkgroupKey();
  const auto *entry = shared_shadow::Probe(pool, key, [&](auto *candidate) {
    return __scoped_atomic_load_n(&candidate->workgroup, __ATOMIC_RELAXED,
                                  __MEMORY_SCOPE_WRKGRP) == key;
  });
  if (!entry)
    return {};
  return {entry->address, GetSharedSize(), WorkgroupShape().OwnNumber()};
}

// All work-items must call this at the kernel's start, with the same size,
// since it contains barriers. A kernel without shared memory gets no shadow,
// and neither does one that is suppressed.
GPU_INLINE SharedShadow ClaimSharedShadow(shared_shadow::Pool &pool, u32 size) {
  using Zeros = SharedShadow::Words;
  if (!GetSharedSize() || IsSuppressed(ASAN_KERNEL_CONTROL))
    return {};
  size = RoundUpTo(size, sizeof(Zeros));
  const WorkgroupShape shape;
  if (!shape.OwnNumber() && !shared_shadow::Take(pool, size, shape.Size()))
    NoteUnchecked(kNoSharedShadow);
  shared_shadow::Synchronize();
  const SharedShadow shadow = FindSharedShadow(pool);
  if (shadow.address) {
    shared_shadow::LeaseOf(shadow)->live_in_wave[WaveOf(shadow.work_item)] =
        __builtin_popcountll(__builtin_amdgcn_read_exec());
    for (u32 at = shadow.work_item * sizeof(Zeros); at < size;
         at += shape.Size() * sizeof(Zeros))
      *GlobalAt<Zeros>(shadow.address + at) = 0;
  }
  shared_shadow::Synchronize();
  return shadow;
}

// Each work-item calls this as it ends. The last one gives the shadow back.
GPU_INLINE void LeaveSharedShadow(const SharedShadow &shadow) {
  if (!shadow.address)
    return;
  auto *lease = shared_shadow::LeaseOf(shadow);
  __scoped_atomic_fetch_sub(&lease->live_in_wave[WaveOf(shadow.work_item)], 1,
                            __ATOMIC_RELAXED, __MEMORY_SCOPE_WVFRNT);
  if (__scoped_atomic_fetch_sub(&lease->live_work_items, 1, __ATOMIC_ACQ_REL,
                                __MEMORY_SCOPE_WRKGRP) != 1)
    return;
  __scoped_atomic_store_n(&GlobalAt<SharedShadowEntry>(lease->entry)->workgroup,
                          0, __ATOMIC_RELEASE, __MEMORY_SCOPE_DEVICE);
  shared_shadow::GiveBack(lease->row_mask, lease->units);
}

}  // namespace __asan

#endif  // ASAN_SHARED_SHADOW_H
