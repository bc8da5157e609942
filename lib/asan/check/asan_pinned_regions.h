//===-- asan_pinned_regions.h -----------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The host memory that the program has pinned through HIP, and whether kernels
// may have a pointer to it. It is kept only with detect_stream_races.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_PINNED_REGIONS_H
#define ASAN_PINNED_REGIONS_H

#include "asan/asan_internal.h"

namespace __asan {

struct PinnedRegion {
  uptr beg, end;
  int device;  // The HIP device that was current when it was pinned.
  bool is_known_to_kernels;
};

void AddPinnedRegion(uptr beg, uptr size, int device);
void RemovePinnedRegion(uptr beg);
// Lock-free.
bool HasPinnedRegions();

// The region that overlaps the range, or the last of several.
bool FindPinnedRegion(uptr beg, uptr end, PinnedRegion *region);
inline bool FindPinnedRegion(uptr addr, PinnedRegion *region) {
  return FindPinnedRegion(addr, addr + 1, region);
}

// These record that kernels may have a pointer to a region. They return false
// if that was already recorded.
bool MakeKnownToKernels(uptr region_beg);
bool MakeAllKnownToKernels();  // Future regions too.

}  // namespace __asan

#endif  // ASAN_PINNED_REGIONS_H
