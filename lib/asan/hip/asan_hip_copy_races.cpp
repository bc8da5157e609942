//===-- asan_hip_copy_races.cpp -------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Tells detect_stream_races what HIP's copies, sets and graphs do to pinned
// memory. Whether a copy waits for its stream depends on the kind of memory and
// on the version of HIP. If it may wait, the earlier copies in the stream are
// excused, which means that no race with them is reported.
//
//===----------------------------------------------------------------------===//

#include "asan/hip/asan_hip_copy_races.h"

#include "asan/asan_suppressions.h"
#include "asan/check/asan_stream_races.h"
#include "asan/core/asan_blocks.h"
#include "asan/hip/asan_hip_capture.h"
#include "asan/hip/asan_hip_graph_contents.h"
#include "asan/hip/asan_hip_graphs.h"
#include "asan/hip/asan_hip_kernel_pointers.h"
#include "asan/hip/asan_hip_waits.h"

namespace __asan {

namespace {
enum class Memory : u8 {
  kAbsent,
  kDevice,
  kPinned,
  kManaged,
  kOther,  // Mostly pageable memory.
};
}  // namespace

static Memory MemoryOf(const DeviceBox &box, const HipSymbol &symbol) {
  if (!box.beg)
    return Memory::kAbsent;
  PinnedRegion region;
  if (FindPinnedRegion(box.beg, &region))
    return box.End() <= region.end ? Memory::kPinned : Memory::kOther;
  if (IsSharedWithHost(box.beg))
    return Memory::kManaged;
  DeviceBlock block;
  return box.beg - symbol.beg < symbol.size ||
                 (GetDeviceAllocator().Find(box.beg, &block) &&
                  !block.IsHostMemory())
             ? Memory::kDevice
             : Memory::kOther;
}

static bool IsOnHost(Memory memory) {
  return memory == Memory::kPinned || memory == Memory::kOther;
}

static bool IsEmpty(const HipAccess &access) {
  return !access.dst.IsWellFormed() && !access.src.IsWellFormed();
}

// From HIP 6 on, hipMemcpy within the GPUs returns at once, and so does
// hipMemset at the start of a block.
static bool ReturnsAtOnce(const char *function, const HipAccess &access,
                          Memory dst, Memory src) {
  if (dst != Memory::kDevice || !HipIsAtLeast(6))
    return false;
  DeviceBlock block;
  if (!internal_strcmp(function, "hipMemset"))
    return FindAllocationAt(reinterpret_cast<void *>(access.dst.beg), &block);
  DeviceBlock other;
  return src == Memory::kDevice && access.dst.RowCount() == 1 &&
         GetDeviceAllocator().Find(access.dst.beg, &block) &&
         GetDeviceAllocator().Find(access.src.beg, &other) &&
         block.source.device == other.source.device;
}

void QueuedAccesses::Add(const HipAccess &access,
                         ThreadAndStack graph_node_origin) {
  const Memory dst = MemoryOf(access.dst, access.symbol);
  const Memory src = MemoryOf(access.src, access.symbol);
  if (IsOnHost(src) && dst != Memory::kOther)
    FollowUpload(access.src);
  // A set may write a value that the host polls to learn the stream's progress.
  may_tell_host_ |= src == Memory::kAbsent &&
                    (dst == Memory::kPinned || dst == Memory::kManaged);
  if (dst == Memory::kPinned)
    ExpectGpuWrite(access.dst);
  if (dst == Memory::kPinned || src == Memory::kPinned)
    pinned_.PushBack({dst == Memory::kPinned ? access.dst : DeviceBox{},
                      src == Memory::kPinned ? access.src : DeviceBox{},
                      graph_node_origin});
}

void QueuedAccesses::Begin(const ScopedHipCall &call,
                           const HipAccesses &accesses, HipStream stream,
                           AccessOrder order) {
  if (!FindOrderedStream(stream, &stream_))
    return;
  call_ = &call;
  before_ = NextInStream(stream_);
  for (uptr i = 0; i < accesses.count; i++) {
    const HipAccess access = accesses[i];
    if (IsEmpty(access))
      continue;
    if (order == AccessOrder::kStreamValue && access.src.beg) {
      QueueGate(stream_, Gate::kBehindAnyStream);
      continue;
    }
    Add(access, {});
    const Memory dst = MemoryOf(access.dst, access.symbol);
    const Memory src = MemoryOf(access.src, access.symbol);
    if (order == AccessOrder::kBlocking) {
      may_tell_host_ |= !ReturnsAtOnce(call.function(), access, dst, src);
      surely_waits_ = (dst == Memory::kDevice && src == Memory::kPinned) ||
                      (dst == Memory::kPinned && src == Memory::kDevice);
    } else {
      // HIP makes most copies of pageable memory before it returns.
      may_tell_host_ |= order == AccessOrder::kStreamValue ||
                        dst == Memory::kOther || src == Memory::kOther;
    }
  }
  if (may_tell_host_)
    ExcuseCopiesBefore(before_);
  // A blocking call has finished with pinned memory when it returns.
  if (order == AccessOrder::kBlocking)
    pinned_.Resize(0);
}

void QueuedAccesses::Begin(const ScopedHipCall &call, HipGraphExec exec,
                           HipStream stream) {
  if (StreamCapture(stream).active() || !FindOrderedStream(stream, &stream_))
    return;
  call_ = &call;
  GraphContents contents = ContentsOfGraphExec(exec);
  Vector<GraphStep> steps;
  ListAccessesOfGraphExec(exec, &steps);
  for (uptr i = 0; i < steps.Size(); i++) {
    // After an update that has failed, a node may use any memory.
    if (IsEmpty(steps[i].access))
      contents.has_host_node = true;
    else
      Add(steps[i].access, steps[i].origin);
  }
  const bool has_gate = contents.has_host_node || contents.has_sync_node;
  may_tell_host_ |=
      has_gate || (contents.has_kernel && GraphKernelsMayRaiseFlag());
  before_ = NextInStream(stream_);
  if (may_tell_host_)
    ExcuseCopiesBefore(contents.has_sync_node ? EndOfAllStreams() : before_);
  if (has_gate)
    QueueGate(stream_, contents.has_sync_node ? Gate::kHoldingAnyStream
                                              : Gate::kInStream);
}

void QueuedAccesses::Succeed() {
  if (surely_waits_)
    return NoteWaitFor(before_);
  if (!pinned_.Size())
    return;
  PendingCopy copy = {};
  copy.state = PendingCopy::kExcused;
  if (!may_tell_host_ && !IsInterceptorSuppressed(call_->function())) {
    BufferedStackTrace stack;
    call_->Unwind(&stack);
    copy.caller = RecordStack(stack);
    if (!HaveStackTraceBasedSuppressions() || !IsStackTraceSuppressed(&stack))
      copy.state = PendingCopy::kWatched;
  }
  // Queue the destinations first. Otherwise a source that is also a destination
  // would get a checksum while the GPU writes it. Excused destinations are
  // queued too, since they also prevent that checksum.
  for (int is_source = 0; is_source < 2; is_source++) {
    for (uptr i = 0; i < pinned_.Size(); i++) {
      copy.dst = is_source ? DeviceBox{} : pinned_[i].dst;
      copy.src = is_source ? pinned_[i].src : DeviceBox{};
      copy.graph_node_origin = pinned_[i].graph_node_origin;
      if (copy.dst.IsWellFormed() ||
          (copy.src.IsWellFormed() && copy.state == PendingCopy::kWatched))
        QueueCopy(stream_, copy);
    }
  }
}

}  // namespace __asan
