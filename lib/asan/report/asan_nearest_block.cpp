//===-- asan_nearest_block.cpp --------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Finds the application's block that is nearest to a bad address. The search
// visits every block, so it is only for reports.
//
//===----------------------------------------------------------------------===//
#include "asan/report/asan_nearest_block.h"

namespace __asan {

// How far a 32-bit index can reach with elements of 16 bytes.
static constexpr uptr kIndexReach = uptr{16} << 32;

template <class Predicate>
static bool FindNearest(uptr addr, DeviceBlock *nearest, Predicate counts) {
  uptr least = kIndexReach;
  GetDeviceAllocator().ForEach([&](const DeviceBlock &block) {
    if (block.state == DeviceBlock::kOrphaned || IsRocmBuffer(block) ||
        DistanceFrom(block, addr) >= least || !counts(block))
      return;
    least = DistanceFrom(block, addr);
    *nearest = block;
  });
  return least < kIndexReach;
}

bool FindNearestBlock(uptr addr, DeviceBlock *nearest) {
  return FindNearest(addr, nearest, [](const DeviceBlock &) { return true; });
}

static bool IsArgument(const DeviceBlock &block,
                       const DispatchFacts *dispatch) {
  for (uptr i = 0; dispatch && i < dispatch->pointers.size(); i++)
    if (block.RealContains(dispatch->pointers[i].value))
      return true;
  return false;
}

void NameApplicationBlock(Finding *finding) {
  Place &place = finding->place;
  const bool is_access = finding->detector == Finding::kKernel ||
                         finding->detector == Finding::kHostAccess ||
                         finding->detector == Finding::kGpuFault;
  if (!is_access || IsFree(*finding) || place.kind != Place::kDeviceBlock ||
      !IsRocmBuffer(place.block) || finding->is_out_of_cpu_reach)
    return;
  // Any other shadow value in a ROCm buffer belongs to the heap of a kernel's
  // malloc.
  if (finding->shadow && finding->shadow != kAsanHeapLeftRedzoneMagic &&
      finding->shadow != kAsanHeapFreeMagic)
    return;
  // The application passed this buffer to the kernel, as it may for a HIP
  // array, so the buffer is the right block to name.
  if (IsArgument(place.block, finding->dispatch))
    return;
  DeviceBlock nearest;
  const auto is_argument = [&](const DeviceBlock &block) {
    return IsArgument(block, finding->dispatch);
  };
  const auto is_live = [](const DeviceBlock &block) {
    return !block.IsFreed();
  };
  if (!FindNearest(finding->address, &nearest, is_argument) &&
      !FindNearest(finding->address, &nearest, is_live))
    return;
  place.internal_buffer_size = place.block.size;
  place.block = nearest;
  place.has_neighbor = false;
  if (finding->shadow)
    finding->shadow = kAsanHeapLeftRedzoneMagic;
}

}  // namespace __asan
