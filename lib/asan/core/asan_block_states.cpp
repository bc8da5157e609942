//===-- asan_block_states.cpp ---------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Moves device blocks from one state to another, such as from live to freed,
// and updates their chunk headers and shadow to match.
//
//===----------------------------------------------------------------------===//

#include "asan/core/asan_block_states.h"

#include "asan/core/asan_device_hooks.h"
#include "asan/core/asan_device_shadow.h"
#include "asan/core/asan_pool_shadow.h"

namespace __asan {

using Registry = AsanDeviceAllocator::Registry;

// Runs `change` on the block that starts at `beg`, and returns its result, or
// zero if there is no such block.
template <class Change>
static uptr WithBlockAt(uptr beg, Change change) {
  return GetDeviceAllocator().WithRegistry([&](Registry &registry) -> uptr {
    DeviceBlock *block = registry.Find(beg);
    return block && block->beg == beg ? change(registry, block) : 0;
  });
}

static void Move(Registry &registry, DeviceBlock *block,
                 DeviceBlock::State state, ThreadAndStack end) {
  registry.Move(block, state);
  EndDeviceChunk(block, end, block->IsFreed());
}

// Returns the thread and stack that reports name as the block's free. If the
// application has called HIP's free, that call counts, and not the HSA free
// that HIP may make much later.
static ThreadAndStack FirstFree(const DeviceBlock &block, ThreadAndStack free) {
  return block.FreeWasCalled() ? GetDeviceChunkEnd(block) : free;
}

DeviceFreeVerdict BeginRuntimeFree(uptr addr, ThreadAndStack free,
                                   DeviceBlock *before) {
  return GetDeviceAllocator().BeginFree(addr, before, [&](DeviceBlock &block) {
    EndDeviceChunk(&block, FirstFree(*before, free), /*is_freed=*/true);
  });
}

void ForgetOrphan(uptr addr, ThreadAndStack free) {
  WithBlockAt(addr, [&](Registry &registry, DeviceBlock *block) {
    if (block->IsAllocated()) {  // The shutdown is under way.
      ExemptDeviceChunkFromLeakCheck(block);
    } else if (block->state == DeviceBlock::kOrphaned) {
      EndDeviceChunk(block, free, /*is_freed=*/true);
      registry.Remove(block, /*is_free=*/true);
    }
    return true;
  });
}

void OrphanAllBlocks(ThreadAndStack shutdown, bool may_leak) {
  GetDeviceAllocator().EndLifetime([&](DeviceBlock &block) {
    if (!may_leak || block.IsFreed())
      ExemptDeviceChunkFromLeakCheck(&block);
    EndDeviceChunk(&block, shutdown, /*is_freed=*/false);
  });
}

void SetBlockOrigin(uptr beg, HipOrigin origin, int hip_device) {
  WithBlockAt(beg, [&](Registry &, DeviceBlock *block) {
    // A mapping of one of HIP's pools may hold several allocations, so it
    // cannot stand for any one of them.
    if (!block->IsAllocated() || (origin == HipOrigin::kPool &&
                                  KindOf(*block) == DeviceBlockKind::kMapping))
      return false;
    block->tool_origin = static_cast<u8>(origin);
    block->tool_device = hip_device;
    return true;
  });
}

bool CallFree(uptr addr, ThreadAndStack free, DeviceBlock *before,
              StreamId stream) {
  return GetDeviceAllocator().WithRegistry([&](Registry &registry) {
    DeviceBlock *block = registry.Find(addr);
    if (!block)
      return false;
    *before = *block;
    if (block->state != DeviceBlock::kLive)
      return false;
    Move(registry, block, DeviceBlock::kFreeCalled, free);
    SetStreamOfFree(block, stream);
    return true;
  });
}

void CancelFree(uptr beg) {
  WithBlockAt(beg, [](Registry &registry, DeviceBlock *block) {
    if (block->state == DeviceBlock::kFreeCalled)
      Move(registry, block, DeviceBlock::kLive, {kInvalidTid, 0});
    return true;
  });
}

bool CacheBlock(uptr beg, u32 freeing_tid, DeviceBlock *after) {
  return WithBlockAt(beg, [&](Registry &registry, DeviceBlock *block) {
    const ThreadAndStack free = GetDeviceChunkEnd(*block);
    if (block->state != DeviceBlock::kFreeCalled ||
        (freeing_tid != kInvalidTid && freeing_tid != free.tid))
      return false;
    Move(registry, block, DeviceBlock::kCached, free);
    PoisonCachedDeviceBlock(*block);
    *after = *block;
    return true;
  });
}

void ReusePoolMemory(uptr beg, uptr size, uptr still_used,
                     ThreadAndStack allocation) {
  WithBlockAt(beg, [&](Registry &registry, DeviceBlock *block) {
    if (!IsAllocatedFromPool(*block))
      return false;
    // A block that still looks live may have been freed during a stream
    // capture, which we do not see. The graph still uses it, so it must not
    // shrink.
    registry.Resize(block,
                    block->FreeWasCalled() ? size : Max(size, block->size));
    registry.Move(block, DeviceBlock::kLive);
    InitDeviceChunk(block, allocation, /*may_leak=*/false);
    PoisonReusedDeviceBlock(*block, Max(still_used, block->size));
    block->flags &= ~DeviceBlock::kUserPoisoned;
    // Canaries must not overwrite what an earlier, larger use still needs.
    if (still_used <= block->size)
      block->flags &= ~DeviceBlock::kWatched;
    return true;
  });
}

void LimitPoolMemory(uptr beg, uptr still_used) {
  WithBlockAt(beg, [&](Registry &, DeviceBlock *block) {
    if (IsAllocatedFromPool(*block))
      PoisonBeyond(*block, Max(still_used, block->size));
    return true;
  });
}

void TrimNewBlock(uptr beg, uptr size, ThreadAndStack allocation) {
  WithBlockAt(beg, [&](Registry &registry, DeviceBlock *block) {
    if (IsApplicationHipBlock(*block))
      return false;
    registry.Resize(block, size);
    InitDeviceChunk(block, allocation, /*may_leak=*/false);
    PoisonLiveDeviceBlock(*block);
    return true;
  });
}

uptr ForgetMapping(DeviceBlockKind kind, uptr beg, ThreadAndStack end) {
  return WithBlockAt(beg, [&](Registry &registry, DeviceBlock *block) -> uptr {
    if (KindOf(*block) != kind)
      return 0;
    EndDeviceChunk(block, end, /*is_freed=*/true);
    return registry.Remove(block, /*is_free=*/true).size;
  });
}

uptr QuarantineMapping(DeviceBlockKind kind, uptr beg, ThreadAndStack end) {
  const uptr size =
      WithBlockAt(beg, [&](Registry &registry, DeviceBlock *block) -> uptr {
        if (KindOf(*block) != kind || !block->IsAllocated())
          return 0;
        Move(registry, block, DeviceBlock::kBeingFreed, FirstFree(*block, end));
        return block->size;
      });
  if (size)
    GetDeviceAllocator().FinishFree(beg);
  return size;
}

void QuarantineReleasedBlock(const DeviceBlock &block) {
  GetDeviceAllocator().WithRegistry([&](Registry &registry) {
    Move(registry, registry.AddLive(block), DeviceBlock::kBeingFreed,
         GetDeviceChunkEnd(block));
  });
  GetDeviceAllocator().FinishFree(block.beg);
}

void ForgetEndedMappings(uptr beg, uptr end) {
  GetDeviceAllocator().WithRegistry([&](Registry &registry) {
    while (DeviceBlock *block = registry.FindLast(beg, end)) {
      end = block->RealBeg();
      if (block->state == DeviceBlock::kQuarantined &&
          KindOf(*block) == DeviceBlockKind::kMapping)
        registry.Remove(block);
    }
  });
}

void DropBlock(const DeviceBlock &copy) {
  WithBlockAt(copy.beg, [&](Registry &registry, DeviceBlock *block) {
    if (block->RealEnd() == copy.RealEnd())
      registry.Remove(block);
    return true;
  });
}

void SetBlockAnswer(const DeviceBlock &copy, u8 answer) {
  WithBlockAt(copy.beg, [&](Registry &, DeviceBlock *block) {
    // If these differ, the block has been freed since the copy was made, and
    // another block has its address.
    if (block->source == copy.source && block->size == copy.size &&
        block->Padding() == copy.Padding())
      block->tool_answer = answer;
    return true;
  });
}

static bool Watch(DeviceBlock *block, DeviceBlock *before) {
  *before = *block;
  block->flags |= DeviceBlock::kWatched;
  return true;
}

bool WatchBlock(uptr beg, BlockPredicate is_wanted, DeviceBlock *before) {
  return WithBlockAt(beg, [&](Registry &, DeviceBlock *block) {
    return is_wanted(*block) && Watch(block, before);
  });
}

bool WatchLastBlock(uptr beg, uptr end, DeviceBlock *before) {
  return GetDeviceAllocator().WithRegistry([&](Registry &registry) {
    DeviceBlock *block = registry.FindLast(beg, end);
    return block && Watch(block, before);
  });
}

void UnwatchFreedBlock(uptr beg) {
  WithBlockAt(beg, [](Registry &, DeviceBlock *block) {
    if (!block->IsAllocated())
      block->flags &= ~DeviceBlock::kWatched;
    return true;
  });
}

void MarkLive(DeviceBlock *record) {
  record->state = DeviceBlock::kLive;
  InitDeviceChunk(record, GetDeviceChunkStart(*record), /*may_leak=*/false);
}

void MarkReserved(DeviceBlock *record) {
  record->state = DeviceBlock::kReserved;
}

void MarkReleased(DeviceBlock *record, ThreadAndStack free) {
  record->state = DeviceBlock::kReleased;
  EndDeviceChunk(record, free, /*is_freed=*/true);
}

void AddToHistory(const DeviceBlock &record) {
  GetDeviceAllocator().WithRegistry(
      [&](Registry &registry) { registry.history().Add(record); });
}

}  // namespace __asan
