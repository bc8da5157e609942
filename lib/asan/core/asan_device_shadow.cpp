//===-- asan_device_shadow.cpp --------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Keeps the shadow, the bounds table and ASan's statistics in step with the
// device blocks. Blocks are poisoned under the device allocator's lock, so that
// a shutdown cannot leave half-written poison behind.
//
//===----------------------------------------------------------------------===//

#include "asan/core/asan_device_shadow.h"

#include "asan/asan_mapping.h"
#include "asan/asan_poisoning.h"
#include "asan/asan_stats.h"
#include "asan/core/asan_address_span.h"
#include "asan/core/asan_block_kind.h"
#include "asan/core/asan_block_listener.h"
#include "asan/core/asan_blocks.h"
#include "asan/core/asan_bounds_table.h"
#include "asan/core/asan_device_chunk.h"
#include "asan/core/asan_device_hooks.h"
#include "asan/core/asan_freed_shadow.h"
#include "asan/core/asan_gpu_memory_only.h"
#include "asan/core/asan_pieces.h"
#include "asan/core/asan_pool_shadow.h"
#include "asan/core/asan_vram_cost.h"
#include "asan/core/asan_written_map.h"
#include "sanitizer_common/sanitizer_hsa_types.h"
#include "sanitizer_common/sanitizer_posix.h"

namespace __asan {

static AddressSpan of_all_blocks;

bool AsanDeviceObserver::CanTrack(const DeviceBlock &block) {
  return block.size && block.RealEnd() > block.RealBeg() &&
         IsAligned(block.RealBeg(), GetPageSizeCached()) &&
         AddrIsInMem(block.RealBeg()) && AddrIsInMem(block.RealEnd() - 1);
}

// ROCr makes a new mapping for a large block, and ASan's mmap interceptor
// clears its shadow. Clearing it again would take three system calls.
static bool HasFreshShadow(const DeviceBlock &block) {
  return !block.IsAdopted() && block.size > kHsaVramBlockSize;
}

void PoisonLiveDeviceBlock(const DeviceBlock &block) {
  EnterBounds(block);
  const uptr body_end = RoundDownTo(block.End(), ASAN_SHADOW_GRANULARITY);
  if (block.left_redzone)
    PoisonGpuShadow(block.RealBeg(), block.left_redzone,
                    kAsanHeapLeftRedzoneMagic);
  if (body_end > block.beg && !HasFreshShadow(block))
    PoisonGpuShadow(block.beg, body_end - block.beg, 0);
  if (body_end < block.RealEnd()) {
    PoisonGpuShadow(body_end, block.RealEnd() - body_end,
                    kAsanHeapLeftRedzoneMagic);
    PoisonPartOfGranule(body_end, block.End() - body_end,
                        kAsanHeapLeftRedzoneMagic);
  }
}

void AsanDeviceObserver::OnLive(const DeviceBlock &block) {
  of_all_blocks.Add(block.beg, block.End());
  EndPoolsIn(block);
  PoisonLiveDeviceBlock(block);
  if (block.IsAdopted())
    return;
  CountLiveBlock(block, 1);
  AsanStats &stats = GetCurrentThreadStats();
  stats.mallocs++;
  stats.malloc_large++;
  stats.malloced += block.size;
  stats.malloced_redzones += block.RealSize() - block.size;
  stats.mmaps++;
  stats.mmaped += block.RealSize();
}

void AsanDeviceObserver::OnFreed(const DeviceBlock &block) {
  if (block.IsAdopted())
    return;
  CountLiveBlock(block, -1);
  AsanStats &stats = GetCurrentThreadStats();
  stats.frees++;
  stats.freed += block.size;
}

void AsanDeviceObserver::OnQuarantined(const DeviceBlock &block) {
  DropLatePoison(block);
  EndPoolsIn(block);
  UpdateBounds(block, block.size);
  PoisonAsFreed(block.beg, RoundUpTo(block.size, ASAN_SHADOW_GRANULARITY));
  if (!block.IsAdopted())
    CountQuarantinedBlock(block, 1);
}

void AsanDeviceObserver::OnGone(const DeviceBlock &block) {
  // Pieces outlast a shutdown, since they may yet be freed, or leak.
  if (DeviceChecksAreOn())
    EndPoolsIn(block);
  EndTrackingIn(block);
  DropLatePoison(block);
  RemoveBounds(block.RealBeg(), block.RealEnd());
  ClearShadowOfBlock(block.RealBeg(), block.RealSize());
  // HIP unmapped this managed block when it was freed, and we reserved its
  // addresses for the time in the quarantine.
  if (KindOf(block) == DeviceBlockKind::kManaged &&
      block.state == DeviceBlock::kQuarantined)
    internal_munmap(reinterpret_cast<void *>(block.RealBeg()),
                    block.RealSize());
  if (block.IsAdopted())
    return;
  if (block.state == DeviceBlock::kQuarantined)
    CountQuarantinedBlock(block, -1);
  AsanStats &stats = GetCurrentThreadStats();
  stats.real_frees++;
  stats.really_freed += block.size;
  stats.munmaps++;
  stats.munmaped += block.RealSize();
}

bool AsanDeviceObserver::OnReleasing(const DeviceBlock &block) {
  return block_listener.on_release(block);
}

bool KernelsMayHavePoisoned(uptr beg, uptr end) {
  return WithAllocatorLock([&] {
    if (SuspectsPoisonEverywhere())
      return true;
    // The ends may be in different pieces of one of the program's pools.
    const BoundsRecord *first = FindBoundsRecord(beg);
    return first && (first->has_poison || first != FindBoundsRecord(end - 1));
  });
}

ScopedUserShadowChange::~ScopedUserShadowChange() {
  if (may_add_poison && of_all_blocks.MayOverlap(beg, end))
    GetDeviceAllocator().AddFlags(beg, end, DeviceBlock::kUserPoisoned);
  if (MayBeInBoundsTable(beg, end))
    WithAllocatorLock([&] { CopyPoisonToBounds(beg, end, may_add_poison); });
}

}  // namespace __asan
