//===-- asan_race_cell.h ----------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// What the race checks remember of a granule of shared memory, and the rule by
// which they judge the next access to it. A granule has 1, 2 or 4 bytes, so
// that each access of the kernel covers whole ones.
//
// An interval is the time between two barriers. A store is a change unless the
// granule is known to hold its value already. Any other access is an
// observation. Within an interval, a change races with all that another wave
// does, except:
//
// - that wave makes the same change, and neither has observed the granule
// before;
// - that wave reads the granule after having made the same change itself.
//
// The verdict depends on what each wave does, and not on which comes first.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_RACE_CELL_H
#define ASAN_RACE_CELL_H

#include "asan_gpu_internal.h"

namespace __asan {

// It changes as a whole, by compare-and-swap.
struct RaceCell {
  enum : u32 {
    kInterval = 0xff,  // Unless it is the current one, only the value counts.
    kFirstWaveShift = 8,
    kFirstWave = 0x1f << kFirstWaveShift,
    kOwner = kInterval | kFirstWave,
    kChanged = 1 << 13,
    // The first wave had observed or changed the granule before its last
    // change.
    kRevised = 1 << 14,
    kHasValue = 1 << 15,
    // The other waves that have done just what the first has. Waves that are 16
    // apart share a bit, which can only hide a race.
    kOthersShift = 16,
    kOthers = 0xffffU << kOthersShift,
  };

  u32 state;
  u32 value;
};

// An access that a report may have to name.
struct RaceWitness {
  static constexpr u32 kLargestSize = (1 << 12) - 1;

  u32 interval : 8;
  u32 work_item : 10;
  u32 operation : 2;
  u32 size : 12;  // Zero if it is larger.
  u32 pc;         // Its low half.
};

enum class RaceOperation : u32 { kRead, kWrite, kAtomic };

// The second witness is the first wave's last change if that is kRevised, and
// otherwise the access of the second wave.
enum RaceWitnessIndex : u32 { kFirstWitness, kSecondWitness, kNoWitness };

struct RaceGranule {
  uptr cell;
  uptr witnesses[2];
};

struct RaceStep {
  RaceCell next;
  RaceWitnessIndex becomes;  // The access is to be kept as this witness.
  RaceWitnessIndex races_with;
};

// `owner` is the wave and its interval, as in RaceCell::kOwner.
template <RaceOperation kOperation>
GPU_INLINE RaceStep JudgeAccess(RaceCell cell, u32 owner, u32 value) {
  using Cell = RaceCell;
  constexpr bool kIsAtomic = kOperation == RaceOperation::kAtomic;
  const u32 state = cell.state;
  const auto race = [&](bool with_second) {
    return RaceStep{cell, kNoWitness,
                    with_second ? kSecondWitness : kFirstWitness};
  };
  const bool changes = kOperation == RaceOperation::kWrite &&
                       (!(state & Cell::kHasValue) || cell.value != value);
  const u32 change = changes ? Cell::kChanged | Cell::kHasValue : 0;
  // An atomic races with no read, since a CAS loop often starts with one. So it
  // counts as an observation that leaves the value unknown.
  const u32 kept = kIsAtomic ? state & ~Cell::kHasValue : state;
  if (kOperation != RaceOperation::kWrite)
    value = cell.value;

  const u32 difference = (state ^ owner) & Cell::kOwner;
  if (difference & Cell::kInterval)
    return {{(kept & Cell::kHasValue) | owner | change, value},
            kFirstWitness,
            kNoWitness};

  if (!difference) {
    if (state & Cell::kOthers &&
        (changes || (kIsAtomic && state & Cell::kChanged)))
      return race(true);
    if (changes)
      return {
          {state | change | Cell::kRevised, value}, kSecondWitness, kNoWitness};
    return {{kept, value}, kNoWitness, kNoWitness};
  }

  const u32 own_bit = 1 << Cell::kOthersShift
                        << (owner >> Cell::kFirstWaveShift & 15);
  if (changes)
    return race(state & Cell::kRevised);
  if (state & Cell::kRevised)
    return race(kOperation != RaceOperation::kWrite);
  if (state & Cell::kChanged && kOperation != RaceOperation::kWrite &&
      (kIsAtomic || !(state & own_bit)))
    return race(false);
  // Among observers, it does not matter which others there are.
  if (state & Cell::kOthers)
    return {{state & Cell::kChanged ? kept | own_bit : kept, value},
            kNoWitness,
            kNoWitness};
  return {{kept | own_bit, value}, kSecondWitness, kNoWitness};
}

}  // namespace __asan

#endif  // ASAN_RACE_CELL_H
