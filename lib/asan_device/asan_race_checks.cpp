//===-- asan_race_checks.cpp ----------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The functions that the compiler pass calls for --checks=race. They only
// detect races, and leave the report to a separate call, so that they need few
// registers.
//
// Each wave counts its barriers. Two waves with the same count are in the same
// interval between barriers, whatever code they run, since the GPU also matches
// barriers by count.
//
//===----------------------------------------------------------------------===//

#define ASAN_GPU_BOUNDS
#include "asan_race_shadow.h"

using namespace __asan;

DEFINE_SHARED_SHADOW_POOL(ASAN_RACE_POOL)

// Intervals are numbered from 1 up to twice this, and then from 1 again.
constexpr u32 kIntervalsBetweenSweeps = 127;

// Within one wave there are no races.
static GPU_INLINE bool HasSeveralWaves() {
  return WorkgroupShape().Size() > __builtin_amdgcn_wavefrontsize();
}

GPU_INTERFACE SharedShadow::Words __asan_race_enter(u32 granule_shift) {
  if (!HasSeveralWaves())
    return {};
  const u32 granules = GetSharedSize() >> granule_shift;
  const SharedShadow shadow = ClaimSharedShadow(
      ASAN_RACE_POOL, kRaceHeaderSize + granules * sizeof(RaceGranule));
  if (shadow.address) {
    OwnWave(shadow)->owner =
        WaveOf(shadow.work_item) << RaceCell::kFirstWaveShift | 1;
    OwnWave(shadow)->granule_shift = granule_shift;
  }
  return shadow.ToWords();
}

GPU_INTERFACE SharedShadow::Words __asan_race_find() {
  return HasSeveralWaves() ? FindSharedShadow(ASAN_RACE_POOL).ToWords() : 0;
}

GPU_INTERFACE void __asan_race_leave(SharedShadow::Words shadow) {
  LeaveSharedShadow(SharedShadow::From(shadow));
}

// Replaces `cell` with `next` by compare-and-swap. Returns what the granule's
// cell held before.
static GPU_INLINE uptr Replace(GPU_GLOBAL RaceGranule *granule, uptr cell,
                               uptr next) {
  __scoped_atomic_compare_exchange_n(&granule->cell, &cell, next, false,
                                     __ATOMIC_RELAXED, __ATOMIC_RELAXED,
                                     __MEMORY_SCOPE_WRKGRP);
  return cell;
}

// Checks an access and records it in the cells. Returns zero, or the bits of a
// RaceFound. `value_at` gives the bytes that are stored at a distance from
// `offset`. `whole_size` is the size of the program's access, of which this
// call may check only a part.
template <RaceOperation kOperation, class ValueAt>
static GPU_INLINE u32 Check(SharedShadow::Words words, u32 offset, u32 size,
                            u32 whole_size, ValueAt value_at) {
  const SharedShadow shadow = SharedShadow::From(words);
  if (!shadow.Covers(offset, size))
    return 0;
  const u32 owner = OwnWave(shadow)->owner,
            shift = OwnWave(shadow)->granule_shift, step = 1 << shift;
  // Only a pointer that lacks the alignment of its type splits a granule.
  if (OwnWave(shadow)->silence | ((offset | size) & (step - 1)) || !size)
    return 0;
  auto *granule = GranuleAt(shadow, offset >> shift);
  u32 done = 0;
  uptr cell = LoadInWorkgroup<uptr>(&granule->cell);
  if (kOperation == RaceOperation::kRead) {
#pragma nounroll
    for (; IsRepeatedRead(cell, owner);
         cell = LoadInWorkgroup<uptr>(&(++granule)->cell))
      if ((done += step) == size)
        return 0;
  }
  const RaceWitness witness = {
      owner & RaceCell::kInterval, shadow.work_item,
      static_cast<u32>(kOperation),
      whole_size <= RaceWitness::kLargestSize ? whole_size : 0,
      static_cast<u32>(GET_CALLER_PC())};
  // A granule is tried again only if another work-item changed its cell first.
  u32 found = 0;
#pragma nounroll
  do {
    const RaceStep verdict = JudgeAccess<kOperation>(
        __builtin_bit_cast(RaceCell, cell), owner, value_at(done, step));
    const uptr next =
        verdict.races ? cell : __builtin_bit_cast(uptr, verdict.next);
    found =
        verdict.races ? RaceFound::Of(offset + done, verdict.uses_second) : 0;
    const bool is_news = next != cell;
    const uptr seen = is_news ? Replace(granule, cell, next) : cell;
    const bool holds = seen == cell;
    if (is_news & holds & verdict.is_witness)
      __scoped_atomic_store_n(&granule->witnesses[verdict.uses_second],
                              __builtin_bit_cast(uptr, witness),
                              __ATOMIC_RELAXED, __MEMORY_SCOPE_WRKGRP);
    // When several lanes read the same address, all but one lose the
    // compare-and-swap to a lane of their own wave. They need not try again.
    const bool is_settled = holds | (kOperation == RaceOperation::kRead &&
                                     IsRepeatedRead(seen, owner));
    granule += is_settled;
    done += is_settled ? step : 0;
    if (found | (done == size))
      break;
    cell = LoadInWorkgroup<uptr>(&granule->cell);
  } while (true);
  return found;
}

static GPU_INLINE u32 NoValue(u32, u32) { return 0; }

static GPU_INLINE u32 LowBytes(u32 value, u32 count) {
  return value & ~0U >> (32 - 8 * count);
}

// The entry points add `distance` to `base` themselves. If the caller did, the
// optimizer would hoist the sums out of loops, where they tie up registers.
GPU_INTERFACE u32 __asan_race_read(SharedShadow::Words shadow, u32 base,
                                   u32 distance, u32 size) {
  return Check<RaceOperation::kRead>(shadow, base + distance, size, size,
                                     NoValue);
}

GPU_INTERFACE u32 __asan_race_atomic(SharedShadow::Words shadow, u32 base,
                                     u32 distance, u32 size) {
  return Check<RaceOperation::kAtomic>(shadow, base + distance, size, size,
                                       NoValue);
}

// Checks up to four bytes of a store.
GPU_INTERFACE u32 __asan_race_write(SharedShadow::Words shadow, u32 base,
                                    u32 distance, u32 size, u32 value,
                                    u32 whole_size) {
  return Check<RaceOperation::kWrite>(
      shadow, base + distance, size, whole_size,
      [&](u32 at, u32 count) { return LowBytes(value >> 8 * at, count); });
}

GPU_INTERFACE u32 __asan_race_set(SharedShadow::Words shadow, u32 base,
                                  u32 distance, u32 size, u32 byte) {
  return Check<RaceOperation::kWrite>(
      shadow, base + distance, size, size,
      [&](u32, u32 count) { return LowBytes(byte * 0x01010101, count); });
}

GPU_INTERFACE u32 __asan_race_copy(SharedShadow::Words shadow, u32 base,
                                   u32 distance, u32 size, const u8 *source) {
  return Check<RaceOperation::kWrite>(shadow, base + distance, size, size,
                                      [&](u32 at, u32 count) {
                                        u32 value = 0;
#pragma nounroll
                                        for (u32 i = 0; i < count; i++)
                                          value |= u32{source[at + i]} << 8 * i;
                                        return value;
                                      });
}

// Clears earlier intervals from the cells, before their numbers are reused.
// Each wave sweeps all cells, since any of the other waves may have ended.
static GPU_INLINE void Sweep(const SharedShadow &shadow, u32 interval,
                             uptr lanes) {
  const u32 count = shadow.shared_size >> OwnWave(shadow)->granule_shift;
  const u32 rank = __builtin_amdgcn_mbcnt_hi(
      lanes >> 32, __builtin_amdgcn_mbcnt_lo(lanes, 0));
#pragma nounroll
  for (u32 i = rank; i < count; i += __builtin_popcountll(lanes)) {
    const uptr bits = LoadInWorkgroup<uptr>(&GranuleAt(shadow, i)->cell);
    const auto cell = __builtin_bit_cast(RaceCell, bits);
    const u32 age = cell.state & RaceCell::kInterval;
    // If this fails, another wave has swept the cell or used it.
    if (age && age != interval)
      Replace(
          GranuleAt(shadow, i), bits,
          __builtin_bit_cast(
              uptr, RaceCell{cell.state & RaceCell::kHasValue, cell.value}));
  }
}

// Called before each barrier. If this lane skipped the wave's previous barrier,
// returns that barrier's return address, and otherwise zero. Lanes that have
// ended never get here, so they are not reported.
GPU_INTERFACE uptr __asan_race_barrier(SharedShadow::Words words) {
  const SharedShadow shadow = SharedShadow::From(words);
  if (!shadow.address)
    return 0;
  auto *wave = OwnWave(shadow);
  const uptr lanes = __builtin_amdgcn_read_exec();
  const u32 lane = shadow.work_item & (__builtin_amdgcn_wavefrontsize() - 1);
  const uptr skipped = wave->absent_lanes >> lane & 1 ? wave->last_barrier : 0;
  const u32 owner = wave->owner, interval = owner & RaceCell::kInterval;
  wave->owner = interval == 2 * kIntervalsBetweenSweeps ? owner - interval + 1
                                                        : owner + 1;
  wave->silence &= RaceWave::kForGood;
  wave->absent_lanes = ~lanes;
  wave->last_barrier = GET_CALLER_PC();
  if (interval == kIntervalsBetweenSweeps ||
      interval == 2 * kIntervalsBetweenSweeps)
    Sweep(shadow, interval, lanes);
  return skipped;
}

// Called when the wave reads what may be a flag or a lock. The wave is then not
// checked until its next barrier.
GPU_INTERFACE void __asan_race_acquire(SharedShadow::Words words) {
  if (const SharedShadow shadow = SharedShadow::From(words); shadow.address)
    OwnWave(shadow)->silence |= RaceWave::kUntilBarrier;
}

// Called before code that may have been built without race checks. That code's
// barriers are not counted, so the wave is not checked from here on.
GPU_INTERFACE void __asan_race_give_up(SharedShadow::Words words) {
  const SharedShadow shadow = SharedShadow::From(words);
  if (!shadow.address || OwnWave(shadow)->silence & RaceWave::kForGood)
    return;
  OwnWave(shadow)->silence |= RaceWave::kForGood;
  NoteUnchecked(kCallWithUnknownBarriers);
}
