//===-- asan_race_report.cpp ----------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Reports the data races and the barrier divergence that asan_race_checks.cpp
// has found.
//
//===----------------------------------------------------------------------===//

#define ASAN_GPU_BOUNDS
#include "asan_bounds_frames.h"
#include "asan_race_shadow.h"

using namespace __asan;

// Returns the other wave's access, or an empty conflict if it does not appear
// in time. The wait is needed because a wave changes the cell first, and only
// then stores its access as the witness.
static GPU_INLINE KernelConflict AwaitWitness(const SharedShadow &shadow,
                                              RaceFound found, uptr pc) {
  constexpr u32 kMostNaps = 1000;
  const auto *granule =
      GranuleAt(shadow, found.offset() >> OwnWave(shadow)->granule_shift);
#pragma nounroll
  for (u32 nap = 0; nap < kMostNaps; nap++) {
    const auto witness =
        LoadInWorkgroup<RaceWitness>(&granule->witnesses[found.witness()]);
    __builtin_amdgcn_s_sleep(127);
    // A stale witness may have the same interval number, so the first reading
    // is never trusted.
    if (!nap ||
        witness.interval != (OwnWave(shadow)->owner & RaceCell::kInterval) ||
        WaveOf(witness.work_item) == WaveOf(shadow.work_item))
      continue;
    const WorkgroupShape shape;
    const u32 number = witness.work_item, row = number / shape.x;
    const auto operation = static_cast<RaceOperation>(witness.operation);
    return {pc + static_cast<int>(witness.pc - static_cast<u32>(pc)),
            operation == RaceOperation::kRead    ? kKernelRead
            : operation == RaceOperation::kWrite ? kKernelWrite
                                                 : kKernelAtomic,
            witness.size,
            PackWorkItem(number % shape.x, row % shape.y, row / shape.y)};
  }
  return {};
}

static GPU_INLINE KernelConflict *ConflictOf(const KernelErrorRecord *record) {
  return &GetMailbox()->conflicts[record - GetMailbox()->records];
}

// If `description` is not zero, the access is in the described variable, which
// starts at offset `begin`.
GPU_INTERFACE void __asan_race_report(uptr site, u32 frames,
                                      SharedShadow::Words words, u32 kind,
                                      u32 base, u32 distance, u32 size,
                                      u32 found_bits, uptr description,
                                      u32 begin, u32 variable_size) {
  const uptr pc = GET_CALLER_PC();
  const SharedShadow shadow = SharedShadow::From(words);
  const RaceFound found = {found_bits};
  SharedVariable variable = {description, begin, variable_size};
  FindSharedVariable(frames, found.offset(), shadow.shared_size, &variable);
  ReportError(site, base + distance - variable.begin, size,
              static_cast<KernelErrorKind>(kind),
              /*is_fatal=*/false,
              [&](KernelErrorRecord *record, BoundsDetails *details) {
                DescribeBadByte(record, found.offset() - variable.begin,
                                kKernelDataRaceMagic);
                details->site = site;
                details->description = variable.description;
                details->begin = 0;
                details->size = variable.size;
                CopyStack(pc, frames, &details->stack);
                *ConflictOf(record) = AwaitWitness(shadow, found, pc);
              });
}

// Reports the active lanes, which have skipped the barrier whose return address
// is `skipped`.
GPU_INTERFACE void __asan_race_report_barrier(uptr site, u32 frames,
                                              uptr skipped) {
  const uptr pc = GET_CALLER_PC();
  ReportError(site, 0, 0, kKernelBarrier, /*is_fatal=*/false,
              [&](KernelErrorRecord *record, BoundsDetails *details) {
                DescribeBadByte(record, 0, kKernelBarrierDivergenceMagic);
                details->site = site;
                details->description = details->begin = details->size = 0;
                CopyStack(pc, frames, &details->stack);
                *ConflictOf(record) = {skipped, kKernelBarrier, 0, 0};
              });
}
