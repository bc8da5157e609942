//===-- asan_race_cell.h ----------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// What the race checks remember about a granule of shared memory, and the rule
// that decides whether the next access to it is a race. A granule has 1, 2 or 4
// bytes, chosen so that each access of the kernel covers whole granules.
//
// An interval is the time between two barriers. A store is a change, unless the
// granule is known to hold the stored value already. Any other access is an
// observation. Within an interval, a change races with every access of another
// wave, with two exceptions:
//
// - The other wave makes the same change, and neither wave has observed the
//   granule before.
// - The other wave reads the granule after having made the same change itself.
//
// The verdict depends on what each wave does, and not on which comes first.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_RACE_CELL_H
#define ASAN_RACE_CELL_H

#include "asan_gpu_internal.h"

namespace __asan {

// The state of one granule. It is updated as a whole, by compare-and-swap.
struct RaceCell {
  enum : u32 {
    // The interval of the last access. If that is not the current interval,
    // only `value` and kHasValue still count.
    kInterval = 0xff,
    kFirstWaveShift = 8,
    kFirstWave = 0x1f << kFirstWaveShift,
    kOwner = kInterval | kFirstWave,
    kChanged = 1 << 13,
    // The first wave had observed or changed the granule before its last
    // change.
    kRevised = 1 << 14,
    kHasValue = 1 << 15,
    // One bit for each other wave that has done exactly what the first wave
    // has. Waves that are 16 apart share a bit, which can hide a race but never
    // causes a false report.
    kOthersShift = 16,
    kOthers = 0xffffU << kOthersShift,
  };

  u32 state;
  u32 value;
};

// An earlier access, kept so that the report of a race can name it.
struct RaceWitness {
  static constexpr u32 kLargestSize = (1 << 12) - 1;

  u32 interval : 8;
  u32 work_item : 10;
  u32 operation : 2;
  u32 size : 12;  // Zero if the size exceeds kLargestSize.
  u32 pc;         // The low half of the return address.
};

enum class RaceOperation : u32 { kRead, kWrite, kAtomic };

struct RaceGranule {
  uptr cell;
  // The first witness is the interval's first access. The second is the first
  // wave's last change if the cell is kRevised, and otherwise the second wave's
  // first access.
  uptr witnesses[2];
};

struct RaceStep {
  RaceCell next;
  bool races;
  bool is_witness;   // The access must be stored as a witness.
  bool uses_second;  // It races with, or becomes, the second witness.
};

// The fast path for the usual read, which neither races nor changes the cell.
// `owner` is the wave and its interval, encoded as in RaceCell::kOwner.
GPU_INLINE bool IsRepeatedRead(u32 state, u32 owner) {
  const u32 difference = state ^ owner;
  return !(difference & RaceCell::kOwner) ||
         (!(difference & (RaceCell::kInterval | RaceCell::kChanged)) &&
          state & RaceCell::kOthers);
}

// Applies the rule at the top of this file to one access. It avoids branches,
// since the lanes of a wave would take all of them anyway.
template <RaceOperation kOperation>
GPU_INLINE RaceStep JudgeAccess(RaceCell cell, u32 owner, u32 value) {
  using Cell = RaceCell;
  constexpr bool kWrites = kOperation == RaceOperation::kWrite;
  constexpr bool kIsAtomic = kOperation == RaceOperation::kAtomic;
  const u32 state = cell.state;
  const u32 own_bit = 1 << Cell::kOthersShift
                        << (owner >> Cell::kFirstWaveShift & 15);
  const bool is_fresh = (state ^ owner) & Cell::kInterval;
  const bool is_first_wave = !((state ^ owner) & Cell::kOwner);
  const bool is_later_wave = !is_fresh & !is_first_wave;
  const bool has_others = state & Cell::kOthers;
  const bool was_changed = state & Cell::kChanged;
  const bool was_revised = state & Cell::kRevised;
  const bool changes =
      kWrites & (!(state & Cell::kHasValue) | (cell.value != value));

  // An atomic races with no read, since a CAS loop often starts with one. So it
  // counts as an observation that leaves the value unknown.
  const bool disturbs = changes | (kIsAtomic & was_changed);
  const bool reads_change = !kWrites & was_changed & !(state & own_bit);
  const bool races = (is_first_wave & has_others & disturbs) |
                     (is_later_wave & (disturbs | was_revised | reads_change));

  u32 next = is_fresh ? owner | (state & Cell::kHasValue) : state;
  next &= kIsAtomic ? ~Cell::kHasValue : ~0U;
  next |= changes ? Cell::kChanged | Cell::kHasValue : 0;
  next |= (changes & is_first_wave) ? Cell::kRevised : 0;
  // While the granule is unchanged, it only matters that some other wave has
  // observed it, so one bit is enough.
  next |= (is_later_wave & (was_changed | !has_others)) ? own_bit : 0;

  const bool is_witness =
      is_fresh | (is_first_wave & changes) | (is_later_wave & !has_others);
  // A store that repeats the first wave's last change does not race with that
  // change, but with the first wave's earlier access.
  const bool races_with_first =
      is_later_wave & races & (!was_revised | (kWrites & !changes));
  return {{next, kWrites ? value : cell.value},
          races,
          is_witness,
          !is_fresh && !races_with_first};
}

}  // namespace __asan

#endif  // ASAN_RACE_CELL_H
