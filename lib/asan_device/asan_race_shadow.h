//===-- asan_race_shadow.h --------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// How the race checks lay out a workgroup's shadow: a RaceWave for each wave,
// and then a RaceGranule for each granule of shared memory.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_RACE_SHADOW_H
#define ASAN_RACE_SHADOW_H

#include "asan_race_cell.h"
#include "asan_shared_shadow.h"

namespace __asan {

// The state of one wave, which no other wave uses. It is kept in memory, since
// a register would differ between lanes that have taken different paths.
struct RaceWave {
  // Why the wave's accesses are not being checked.
  enum Silence : unsigned short {
    kUntilBarrier = 1 << 0,  // It may have waited on a flag or a lock.
    kForGood = 1 << 1,  // It may have passed barriers that were not counted.
  };

  unsigned short owner;  // As in RaceCell::kOwner.
  unsigned short silence;
  u32 granule_shift;
  uptr absent_lanes;  // The lanes that skipped the last barrier.
  uptr last_barrier;  // That barrier's return address.
};

constexpr u32 kRaceHeaderSize = kMostWaves * sizeof(RaceWave);
static_assert(kRaceHeaderSize + sizeof(shared_shadow::Lease) <=
              SharedShadowPool::kLargestHeader);
static_assert(4 * sizeof(RaceGranule) == kRaceShadow.most_bytes_per_word);

GPU_INLINE GPU_GLOBAL RaceWave *OwnWave(const SharedShadow &shadow) {
  const u32 offset = WaveOf(shadow.work_item) * sizeof(RaceWave);
  return GlobalAt<RaceWave>(shadow.address + offset);
}

GPU_INLINE GPU_GLOBAL RaceGranule *GranuleAt(const SharedShadow &shadow,
                                             u32 index) {
  return GlobalAt<RaceGranule>(
      shadow.address + (kRaceHeaderSize + index * u32{sizeof(RaceGranule)}));
}

template <class T>
GPU_INLINE T LoadInWorkgroup(const GPU_GLOBAL uptr *address) {
  return __builtin_bit_cast(T, __scoped_atomic_load_n(address, __ATOMIC_RELAXED,
                                                      __MEMORY_SCOPE_WRKGRP));
}

// The result of a check that found a race: the granule's offset, and which of
// its witnesses is the other access. A check that found none returns zero.
struct RaceFound {
  GPU_INLINE static u32 Of(u32 offset, u32 witness) {
    return offset << 2 | witness << 1 | 1;
  }
  GPU_INLINE u32 offset() const { return bits >> 2; }
  GPU_INLINE u32 witness() const { return bits >> 1 & 1; }

  u32 bits;
};

}  // namespace __asan

#endif  // ASAN_RACE_SHADOW_H
