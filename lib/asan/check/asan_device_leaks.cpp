//===-- asan_device_leaks.cpp ---------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Adapts LeakSanitizer to device memory. It says which blocks can be scanned,
// which pointers are only ROCr's own records, and which chunks must not be
// reported. None of this calls ROCr, since the other threads are stopped.
//
//===----------------------------------------------------------------------===//

#include "asan/check/asan_device_leaks.h"

#include "asan/core/asan_blocks.h"
#include "asan/core/asan_device_chunk.h"
#include "asan/core/asan_mpi_hooks.h"
#include "asan/report/asan_debugger.h"
#include "asan/report/asan_report_turn.h"
#include "lsan/lsan_common.h"
#include "lsan/lsan_device_hooks.h"
#include "sanitizer_common/sanitizer_stackdepot.h"

namespace __asan {

static const DeviceBlock *BlockAt(uptr chunk) {
  const DeviceBlock *block = GetDeviceAllocator().LockedRegistry().Find(chunk);
  return block && block->beg == chunk ? block : nullptr;
}

// Whether the pointer to `chunk` at `location` is ROCr's own record of the
// allocation's base. If the allocation starts with a left redzone, the base
// lies outside the block. Otherwise it would make the block look reachable.
static bool IsRuntimeBookkeeping(uptr location, uptr chunk) {
  const DeviceBlock *block = BlockAt(chunk);
  if (!block || block->MemoryOffset())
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
  if (!block.IsHostMemory() || (block.flags & DeviceBlock::kUnreadable))
    return false;
  if (block.state != DeviceBlock::kOrphaned)
    return true;
  // Whether a shutdown unmaps an orphan depends on ROCr's version. A forked
  // child never has the orphan's memory.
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

namespace {
// Tells from a chunk's stack whether ROCm has allocated it. ROCm may be using
// ASan's operator new, the C++ library's or the program's.
class RocmAllocations {
 public:
  RocmAllocations() {
    ElfModule::FindIf([&](const ElfModule &module) {
      const bool is_cxx_library =
          module.NameStartsWith("libstdc++") || module.NameStartsWith("libc++");
      if (is_cxx_library && in_use_.IsEmpty())
        foreign_library_ = module;
      in_use_.AddMissing(module);
      if (is_cxx_library)
        of_cxx_library_.AddMissing(module);
      return false;
    });
  }

  bool Includes(const StackTrace &stack) const {
    if (IsCalledByRocm(stack))
      return true;
    // A program that is linked as C lacks ASan's operator new. ROCm then gets
    // the C++ library's, which hides its caller from the fast unwinder.
    if (stack.size > 1 && foreign_library_.Contains(stack.trace[1]))
      return true;
    // The program may have replaced some forms of operator new. ROCm calls
    // those directly, or through the C++ library's other forms, which hide
    // their caller.
    for (uptr i = 1; i + 1 < stack.size; i++) {
      const uptr caller = stack.trace[i + 1];
      if (in_use_.Contains(stack.trace[i]) &&
          (IsInRocmModule(caller) || of_cxx_library_.Contains(caller)))
        return true;
    }
    return false;
  }

 private:
  // The address range of the code of each form of operator new.
  class Forms {
   public:
    void AddMissing(const ElfModule &module) {
      for (uptr i = 0; i < ARRAY_SIZE(kNames); i++)
        if (!begs_[i])
          begs_[i] = module.FindExport(kNames[i], &sizes_[i]);
    }
    bool IsEmpty() const { return !begs_[0]; }
    bool Contains(uptr pc) const {
      for (uptr i = 0; i < ARRAY_SIZE(kNames); i++)
        if (pc - begs_[i] < sizes_[i])
          return true;
      return false;
    }

   private:
    static constexpr const char *kNames[] = {"_Znwm",
                                             "_Znam",
                                             "_ZnwmRKSt9nothrow_t",
                                             "_ZnamRKSt9nothrow_t",
                                             "_ZnwmSt11align_val_t",
                                             "_ZnamSt11align_val_t"};
    uptr begs_[ARRAY_SIZE(kNames)] = {};
    uptr sizes_[ARRAY_SIZE(kNames)] = {};
  };

  Forms in_use_;
  Forms of_cxx_library_;
  ElfModule foreign_library_ = {};
};
}  // namespace

// Marks the chunks that `is_excused` accepts as reachable.
template <class Predicate>
static void ReachIf(__lsan::Frontier *frontier, Predicate is_excused) {
  auto visit = [&](uptr chunk) {
    __lsan::LsanMetadata metadata(chunk);
    if (!metadata.allocated() || !IsUnreached(metadata) ||
        !is_excused(chunk, metadata))
      return;
    metadata.set_tag(__lsan::kReachable);
    frontier->push_back(chunk);
  };
  __lsan::ForEachChunk(
      [](uptr chunk, void *arg) {
        (*static_cast<decltype(visit) *>(arg))(__lsan::GetUserBegin(chunk));
      },
      &visit);
}

// Marks ROCm's own chunks as reachable, since the program cannot fix those
// leaks. Only the direct caller of malloc or new counts. Accepting any stack
// with a ROCm frame would also hide what the program leaks in its callbacks.
static void ReachRuntimeAllocations(__lsan::Frontier *frontier) {
  const RocmAllocations of_rocm;
  ReachIf(frontier, [&](uptr, const __lsan::LsanMetadata &metadata) {
    return of_rocm.Includes(StackDepotGet(metadata.stack_trace_id()));
  });
}

// VRAM is not scanned, but may hold pointers. So if any block of VRAM is
// reachable, this marks all device blocks as reachable.
static void ReachThroughUnreadBlocks(__lsan::Frontier *frontier) {
  const auto &registry = GetDeviceAllocator().LockedRegistry();
  bool unread_block_is_reachable = false;
  registry.ForEach([&](const DeviceBlock *block) {
    const __lsan::LsanMetadata metadata(block->beg);
    unread_block_is_reachable |= !block->IsHostMemory() &&
                                 metadata.allocated() && !IsUnreached(metadata);
  });
  if (!unread_block_is_reachable)
    return;
  registry.ForEach([&](const DeviceBlock *block) {
    __lsan::LsanMetadata metadata(block->beg);
    if (metadata.allocated() && IsUnreached(metadata)) {
      metadata.set_tag(__lsan::kReachable);
      frontier->push_back(block->beg);
    }
  });
}

static void ProcessAllocations(__lsan::Frontier *frontier) {
  if (flags()->gpu_memory_only)
    ReachIf(frontier, [](uptr chunk, const auto &) { return !BlockAt(chunk); });
  // List ROCm's libraries again, since HIP loads some of them late.
  if (!RecordRocmModules())
    return;
  if (flags()->device_memory_holds_pointers)
    ReachThroughUnreadBlocks(frontier);
  ReachRuntimeAllocations(frontier);
}

void InstallDeviceLeakPolicy() {
  static constexpr __lsan::DeviceLeakPolicy kPolicy = {
      WarnIfDebuggerPreventsLeakCheck,
      TakeReportTurn,
      EndReportTurn,
      IsRuntimeBookkeeping,
      CanScanChunk,
      ProcessAllocations};
  __lsan::device_leak_policy = &kPolicy;
  WatchAllocationsIfMpiIsLoaded();
}

}  // namespace __asan
