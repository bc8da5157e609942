//===-- asan_hip_kernel_pointers.cpp --------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Finds the pointers to pinned or managed memory that kernels get, for
// detect_stream_races. Any word that points into that memory counts as a
// pointer. We search a launch's arguments, the start of the memory that those
// point to, and the start of each copy from the host to the GPU.
//
//===----------------------------------------------------------------------===//

#include "asan/hip/asan_hip_kernel_pointers.h"

#include "asan/asan_mapping.h"
#include "asan/check/asan_stream_races.h"
#include "asan/core/asan_block_kind.h"
#include "asan/hip/asan_hip_waits.h"

namespace __asan {

static constexpr uptr kSearchedSize = 4096;

// A "flag" here is host-visible memory that a kernel may write and the host may
// poll. A hidden flag is one that kernels can reach without an argument.
static atomic_uint8_t has_hidden_flag, graphs_have_flag;

void NoteHiddenFlag() { atomic_store_relaxed(&has_hidden_flag, 1); }

bool GraphKernelsMayRaiseFlag() {
  return atomic_load_relaxed(&has_hidden_flag) ||
         atomic_load_relaxed(&graphs_have_flag);
}

// Returns the end of the managed block that holds `addr`, or 0.
static uptr EndOfManagedMemory(uptr addr) {
  DeviceBlock block;
  return GetDeviceAllocator().Find(addr, &block) &&
                 OriginOf(block) == HipOrigin::kManaged && block.Contains(addr)
             ? block.End()
             : 0;
}

bool IsSharedWithHost(uptr addr) {
  PinnedRegion region;
  return FindPinnedRegion(addr, &region) || EndOfManagedMemory(addr);
}

// Returns the end of the pinned or managed memory that `word` points into, or
// 0. A pinned region is also marked as known to kernels.
static uptr Publish(uptr word) {
  if (word < GetPageSizeCached() || !AddrIsInMem(word))
    return 0;
  // A pointer may also be just past the end.
  PinnedRegion region;
  if (!FindPinnedRegion(word - 1, word + 1, &region))
    return EndOfManagedMemory(word);
  NoteKnownToKernels(region);
  return region.end;
}

// Returns whether the start of the range holds a pointer to pinned or managed
// memory.
static bool PublishPointersIn(uptr beg, uptr size) {
  size = Min(size, kSearchedSize);
  PinnedRegion region;
  const bool is_pinned =
      FindPinnedRegion(beg, &region) && beg + size <= region.end;
  if (!is_pinned && !IsAccessibleMemoryRange(beg, size))
    return false;
  bool has_pointer = false;
  ForEachWord(reinterpret_cast<void *>(beg), size,
              [&](uptr word) { has_pointer |= Publish(word) != 0; });
  return has_pointer;
}

void FollowUpload(const DeviceBox &source) {
  if (source.width >= sizeof(uptr) && HasPinnedRegions() &&
      PublishPointersIn(source.beg, source.width))
    NoteHiddenFlag();
}

// Returns whether the kernel may get a pointer to pinned or managed memory.
static bool PublishArguments(const char *name,
                             const LaunchArguments &arguments) {
  bool has_pointer = false;
  const auto publish = [&](uptr word) {
    if (const uptr end = Publish(word)) {
      has_pointer = true;
      PublishPointersIn(word, end - word);
    }
  };
  if (ForEachArgumentWord(name, arguments, publish))
    return has_pointer;
  VReport(1, "%s: amdgpu: the arguments of kernel '%s' are unknown\n",
          SanitizerToolName, name ? name : "<unknown>");
  NoteAllKnownToKernels();
  return true;
}

void FollowGraphKernel(const char *name, const LaunchArguments &arguments) {
  if (PublishArguments(name, arguments))
    atomic_store_relaxed(&graphs_have_flag, 1);
}

void FollowKernelLaunch(const KernelLaunch &launch,
                        const LaunchArguments &arguments) {
  if (launch.captured)
    return FollowGraphKernel(launch.kernel, arguments);
  OrderedStream stream;
  if (!FindOrderedStream(launch.stream, &stream))
    return;
  const StreamPoint point = NextInStream(stream);
  if (PublishArguments(launch.kernel, arguments) ||
      atomic_load_relaxed(&has_hidden_flag))
    ExcuseCopiesBefore(point);
  SetPointOfEvent(arguments.start_event, point);
  SetPointOfEvent(arguments.stop_event, point);
}

}  // namespace __asan
