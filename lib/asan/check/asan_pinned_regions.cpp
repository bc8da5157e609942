//===-- asan_pinned_regions.cpp -------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The table of pinned host memory.
//
//===----------------------------------------------------------------------===//

#include "asan/check/asan_pinned_regions.h"

#include "asan/core/asan_table.h"

namespace __asan {

namespace {
struct Record {
  uptr key;
  PinnedRegion region;
};
}  // namespace

static RecordTable<Record> regions;
static bool kernels_know_all SANITIZER_GUARDED_BY(regions);

void AddPinnedRegion(uptr beg, uptr size, int device) {
  const TableLock lock(&regions);
  // Some versions of HIP let a range be registered twice.
  PinnedRegion &region = regions.FindOrAdd(beg)->region;
  region = {beg, Max(region.end, beg + size), device,
            region.is_known_to_kernels};
}

void RemovePinnedRegion(uptr beg) {
  const TableLock lock(&regions);
  regions.Erase(regions.Find(beg));
}

bool HasPinnedRegions() { return !regions.IsEmpty(); }

bool FindPinnedRegion(uptr beg, uptr end, PinnedRegion *region) {
  if (beg >= end || regions.IsEmpty())
    return false;
  const TableLock lock(&regions);
  const Record *record = regions.Floor(end - 1);
  if (!record || record->region.end <= beg)
    return false;
  *region = record->region;
  region->is_known_to_kernels |= kernels_know_all;
  return true;
}

bool MakeKnownToKernels(uptr region_beg) {
  const TableLock lock(&regions);
  Record *record = regions.Find(region_beg);
  if (!record || record->region.is_known_to_kernels)
    return false;
  return record->region.is_known_to_kernels = true;
}

bool MakeAllKnownToKernels() {
  const TableLock lock(&regions);
  const bool is_new = !kernels_know_all;
  kernels_know_all = true;
  return is_new;
}

}  // namespace __asan
