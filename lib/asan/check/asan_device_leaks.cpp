//===-- asan_device_leaks.cpp ---------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The answers to LeakSanitizer's questions. None of them calls the runtime.
//
//===----------------------------------------------------------------------===//

#include "asan/check/asan_device_leaks.h"

#include "asan/core/asan_blocks.h"
#include "asan/core/asan_device_chunk.h"
#include "lsan/lsan_common.h"
#include "lsan/lsan_device_hooks.h"
#include "sanitizer_common/sanitizer_stackdepot.h"

namespace __asan {

static const DeviceBlock *BlockAt(uptr chunk) {
  const DeviceBlock *block = GetDeviceAllocator().LockedBooks().Find(chunk);
  return block && block->beg == chunk ? block : nullptr;
}

// ROCr keeps the base of each allocation. With a left redzone that lies outside
// the block; without one it would make the block look reachable.
static bool IsRuntimeBookkeeping(uptr location, uptr chunk) {
  const DeviceBlock *block = BlockAt(chunk);
  if (!block || block->left_redzone)
    return false;
  const uptr holder =
      __lsan::PointsIntoChunk(reinterpret_cast<void *>(location));
  if (!holder)
    return IsInRocmModule(location);
  return !BlockAt(holder) &&
         IsCalledByRocm(
             StackDepotGet(__lsan::LsanMetadata(holder).stack_trace_id()));
}

static bool IsReadable(const DeviceBlock &block) {
  if (!block.IsHostMemory())
    return false;
  if (block.state != DeviceBlock::kOrphaned)
    return true;
  // Whether a shutdown unmaps it depends on the version. A fork always does.
  return AmdgpuMemFuncs::State() != AmdgpuRuntimeState::kForked &&
         IsAccessibleMemoryRange(block.beg, 1) &&
         IsAccessibleMemoryRange(block.End() - 1, 1);
}

static bool CanScanChunk(uptr chunk) {
  const DeviceBlock *block = BlockAt(chunk);
  return !block || IsReadable(*block);
}

static bool IsUnreached(const __lsan::LsanMetadata &metadata) {
  return metadata.tag() != __lsan::kReachable &&
         metadata.tag() != __lsan::kIgnored;
}

// A program that is linked as C lacks ASan's operator new. ROCm then gets the
// C++ library's, whose frame hides from the fast unwinder who has called it.
static ElfModule FindForeignOperatorNew() {
  ElfModule found = {};
  ElfModule::FindIf([&](const ElfModule &module) {
    if (!module.FindExport("_Znwm"))
      return false;
    if (module.NameStartsWith("libstdc++") || module.NameStartsWith("libc++"))
      found = module;
    return true;
  });
  return found;
}

// ROCm's leaks are not the program's to mend. Only the direct caller of malloc
// counts: every stack with a ROCm frame would take in what the program leaks in
// its callbacks.
static void ReachRuntimeAllocations(__lsan::Frontier *frontier) {
  struct Walk {
    __lsan::Frontier *frontier;
    ElfModule operator_new;
  } walk = {frontier, FindForeignOperatorNew()};
  __lsan::ForEachChunk(
      [](uptr chunk, void *arg) {
        const Walk &walk = *static_cast<Walk *>(arg);
        chunk = __lsan::GetUserBegin(chunk);
        __lsan::LsanMetadata metadata(chunk);
        if (!metadata.allocated() || !IsUnreached(metadata))
          return;
        const StackTrace stack = StackDepotGet(metadata.stack_trace_id());
        if (IsCalledByRocm(stack) ||
            (stack.size > 1 && walk.operator_new.Contains(stack.trace[1]))) {
          metadata.set_tag(__lsan::kReachable);
          walk.frontier->push_back(chunk);
        }
      },
      &walk);
}

static void ReachThroughUnreadBlocks(__lsan::Frontier *frontier) {
  const auto &books = GetDeviceAllocator().LockedBooks();
  bool unread_block_is_reachable = false;
  books.ForEach([&](const DeviceBlock *block) {
    const __lsan::LsanMetadata metadata(block->beg);
    unread_block_is_reachable |= !block->IsHostMemory() &&
                                 metadata.allocated() && !IsUnreached(metadata);
  });
  if (!unread_block_is_reachable)
    return;
  books.ForEach([&](const DeviceBlock *block) {
    __lsan::LsanMetadata metadata(block->beg);
    if (metadata.allocated() && IsUnreached(metadata)) {
      metadata.set_tag(__lsan::kReachable);
      frontier->push_back(block->beg);
    }
  });
}

static void ProcessAllocations(__lsan::Frontier *frontier) {
  // HIP loads some of its libraries late.
  if (!RecordRocmModules())
    return;
  if (flags()->device_memory_holds_pointers)
    ReachThroughUnreadBlocks(frontier);
  ReachRuntimeAllocations(frontier);
}

void InstallDeviceLeakPolicy() {
  static constexpr __lsan::DeviceLeakPolicy kPolicy = {
      IsRuntimeBookkeeping, CanScanChunk, ProcessAllocations};
  __lsan::device_leak_policy = &kPolicy;
}

}  // namespace __asan
