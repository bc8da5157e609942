//===-- asan_bounds_shadow.h ------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Shadow access for kernels with bounds checks. They use the host's shadow with
// XNACK, and the poison map without. The shadow of a known block is consulted
// only if the block's record says that it has poison.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_BOUNDS_SHADOW_H
#define ASAN_BOUNDS_SHADOW_H

#include "asan_gpu_host_shadow.h"
#include "asan_poison_map.h"

#define GPU_CONSTANT __attribute__((address_space(4)))

// The host writes this variable. The compiler pass marks it as externally
// initialized, so that the optimizer does not fold its initial value.
// NOLINTBEGIN(misc-definitions-in-headers): it is weak.
extern "C" {
__attribute__((weak, used, visibility("protected"))) GPU_CONSTANT
    __asan::BoundsControl ASAN_BOUNDS_CONTROL = {};
}
// NOLINTEND(misc-definitions-in-headers)

namespace __asan {

GPU_INLINE BoundsTable &Table() { return *ASAN_BOUNDS_CONTROL.table; }

GPU_INLINE bool HasShadow(uptr addr) { return HasHostShadow(addr); }

GPU_INLINE u8 GetShadow(uptr addr) {
  const PoisonMap *map = Table().poison_map;
  return map ? map->Get(Table(), addr) : *HostShadowOf(addr);
}

GPU_INLINE void FillShadow(uptr beg, uptr size, u8 value) {
  PoisonMap *map = Table().poison_map;
  if (!map)
    FillHostShadow(beg, size, value);
  for (const uptr end = beg + size; beg < end; beg += size) {
    size = Min(end, Table().NextBorder(beg)) - beg;
    BoundsRecord *record = Table().RecordOf(beg);
    if (value)
      Table().NotePoison(record);
    if (map && (record->flags & BoundsRecord::kKnown))
      map->Fill(Table(), beg, size, value);
  }
}

// Invalidates the scalar cache, so that this compute unit's later filter
// lookups see the new poison.
GPU_INLINE void AfterPoisoning() { __builtin_amdgcn_s_dcache_inv(); }

}  // namespace __asan

#endif  // ASAN_BOUNDS_SHADOW_H
