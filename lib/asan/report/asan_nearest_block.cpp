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

#include "asan/asan_allocator.h"
#include "asan/core/asan_blocks.h"
#include "sanitizer_common/sanitizer_elf_module.h"
#include "sanitizer_common/sanitizer_rocm_modules.h"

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

// Whether ROCm has allocated the chunk, itself or through the LLVM with which
// it compiles its own kernels.
static bool IsRocmChunk(const AsanChunkView &chunk) {
  // A kernel that goes on after an error may have overwritten the header.
  if (!chunk.IsValid() ||
      chunk.GetAllocStackId() > StackDepotGetStats().n_uniq_ids)
    return false;
  const StackTrace stack = StackDepotGet(chunk.GetAllocStackId());
  RecordRocmModules();
  return IsCalledByRocm(stack) ||
         (stack.size > 1 && ElfModule::FindIf([&](const ElfModule &module) {
            return module.Contains(stack.trace[1]) &&
                   (module.NameStartsWith("libLLVM") ||
                    module.NameStartsWith("libclang-cpp"));
          }));
}

// Returns the size of ROCm's own buffer that the access has hit, or 0.
static uptr SizeOfInternalBuffer(const Finding &finding) {
  const Place &place = finding.place;
  if (place.kind == Place::kHostMemory &&
      finding.detector != Finding::kHostAccess) {
    const AsanChunkView chunk = FindHeapChunkByAddress(finding.address);
    return IsRocmChunk(chunk) ? chunk.UsedSize() : 0;
  }
  // If the application has passed the buffer to the kernel, as it may for a HIP
  // array, the buffer is the right block to name.
  return place.kind == Place::kDeviceBlock && IsRocmBuffer(place.block) &&
                 !IsArgument(place.block, finding.dispatch)
             ? place.block.size
             : 0;
}

void NameApplicationBlock(Finding *finding) {
  Place &place = finding->place;
  const bool is_access = finding->detector == Finding::kKernel ||
                         finding->detector == Finding::kHostAccess ||
                         finding->detector == Finding::kGpuFault;
  if (!is_access || IsFree(*finding) || finding->is_out_of_cpu_reach)
    return;
  // Any other shadow value in a ROCm buffer belongs to the heap of a kernel's
  // malloc.
  if (finding->shadow && finding->shadow != kAsanHeapLeftRedzoneMagic &&
      finding->shadow != kAsanHeapFreeMagic)
    return;
  const uptr internal_size = SizeOfInternalBuffer(*finding);
  if (!internal_size)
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
  place.kind = Place::kDeviceBlock;
  place.internal_buffer_size = internal_size;
  place.block = nearest;
  place.has_neighbor = false;
  if (finding->shadow)
    finding->shadow = kAsanHeapLeftRedzoneMagic;
}

}  // namespace __asan
