//===-- asan_hip_free.cpp -------------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Checks the HIP calls that end an allocation, and updates the registry.
//
//===----------------------------------------------------------------------===//

#include "asan/hip/asan_hip_free.h"

#include "asan/check/asan_canary.h"
#include "asan/core/asan_block_states.h"
#include "asan/core/asan_blocks.h"
#include "asan/core/asan_stream_id.h"
#include "asan/hip/asan_hip_graph_memory.h"
#include "asan/hip/asan_hip_managed.h"
#include "asan/hip/asan_hip_pool_heap.h"
#include "asan/hip/asan_hip_pool_quarantine.h"
#include "asan/hip/asan_hip_pools.h"
#include "asan/hip/asan_hip_report.h"
#include "asan/hip/asan_hip_stream_fill.h"
#include "asan/kernel/asan_kernel_mailbox.h"
#include "asan/report/asan_finding.h"

namespace __asan {

bool IsKnownToHip(uptr addr) {
  // With XNACK, old versions answer for any address, with no sensible size.
  constexpr uptr kMaxSize = uptr{1} << 47;
  void *base = nullptr;
  uptr size = 0;
  return real_hip::hipMemGetAddressRange(
             &base, &size, reinterpret_cast<void *>(addr)) == kHipSuccess &&
         size && size < kMaxSize;
}

// Checks the free of an address at which the registry has no block.
static bool ReportIfNotFromHip(const ScopedHipCall &call, uptr addr) {
  const AsanChunkView chunk = FindHeapChunkByAddress(addr);
  if (chunk.IsValid() && chunk.IsAllocated() && chunk.Beg() == addr)
    return ReportHipFreeMismatch(call, addr);
  if (IsKnownToHip(addr) && !chunk.IsValid())
    return false;
  DeviceBlock former;
  if (!chunk.IsValid() && GetDeviceAllocator().FindFormer(addr, &former) &&
      IsApplicationHipBlock(former))
    return ReportBadHipFree(call, former, addr);
  return ReportWildHipFree(call, addr);
}

HipFree::HipFree(ScopedHipCall &call, void *ptr, const HipStream *stream)
    : call_(call),
      addr_(reinterpret_cast<uptr>(ptr)),
      stream_(stream),
      real_pointer_(ptr) {}

bool HipFree::Begin() {
  if (!BeginForAnyKind())
    return false;
  pool_use_ = EndPoolUse(kind_ == Kind::kUntracked ? addr_ : block_.beg);
  return true;
}

bool HipFree::Hold() {
  return pool_use_.pool && (kind_ == Kind::kPlain || kind_ == Kind::kQueued) &&
         HoldPoolBlock(block_, real_pointer_, pool_use_.pool, stream_);
}

bool HipFree::BeginForAnyKind() {
  if (!addr_)
    return true;
  if (!DeviceChecksAreOn()) {
    // A block that a destructor frees after HIP has shut down is not a leak.
    NoteHipFree(real_pointer_);
    return true;
  }
  call_.UnwindInto(&stack_);
  context_ = RecordStack(stack_);
  FinishFill(addr_, /*is_in_stream_order=*/stream_);
  // Report kernels' errors first, so that they describe the block as allocated.
  ReportPendingKernelErrors();
  if (FindGraphAllocation(addr_, &block_))
    return BeginForGraphAllocation();
  if (GetDeviceAllocator().Find(addr_, &block_))
    return BeginForBlock();
  if (flags()->check_hip_calls && ReportIfNotFromHip(call_, addr_))
    return false;
  counted_.Begin(real_pointer_);
  return true;
}

bool HipFree::BeginForGraphAllocation() {
  if (addr_ != block_.beg || block_.FreeWasCalled())
    return !ReportBadHipFree(call_, block_, addr_);
  if (block_.IsAllocated()) {
    kind_ = Kind::kGraph;
    EndGraphAllocation(block_, context_);
  }
  return true;
}

// Whether a bad free of `block` can be left to HIP. HIP takes our padding for
// part of the block, and may never have seen the first free of a pool's block.
static bool HipCanJudgeFree(const DeviceBlock &block) {
  return !IsPaddedThroughHip(block) &&
         !(OriginOf(block) == HipOrigin::kPool && block.FreeWasCalled());
}

bool HipFree::BeginForBlock() {
  const HipOrigin origin = OriginOf(block_);
  if (origin == HipOrigin::kNone) {
    // HIP may have carved the application's block out of one of its own.
    counted_.Begin(real_pointer_);
    return true;
  }
  const bool is_mapped =
      origin == HipOrigin::kIpc || origin == HipOrigin::kMapping;
  if (is_mapped && !block_.FreeWasCalled())
    return !ReportHipFreeMismatch(call_, addr_);
  if (addr_ != block_.beg) {
    if (ReportBadHipFree(call_, block_, addr_))
      return false;
    // HIP frees the block that holds the pointer.
    if (!block_.Contains(addr_) || block_.FreeWasCalled())
      return HipCanJudgeFree(block_);
  }
  const StreamId stream = stream_ && origin == HipOrigin::kPool
                              ? IdentifyStream(*stream_)
                              : StreamId::kNone;
  if (!CallFree(addr_, context_, &block_, stream))
    return !ReportBadHipFree(call_, block_, addr_) && block_.IsAllocated() &&
           HipCanJudgeFree(block_);

  counted_.Begin(reinterpret_cast<void *>(block_.beg));
  if (KindOf(block_) == DeviceBlockKind::kCarved)
    real_pointer_ = PoolPointerOf(block_);
  if (IsPaddedManagedBlock(block_)) {
    kind_ = Kind::kManaged;
    // Running kernels may still need the redzones, so wait for them first. If
    // the wait fails, so will the real free.
    AwaitDeviceAsFreeDoes(HipDeviceOf(block_));
    ReportPendingKernelErrors();
    WithdrawManagedBlock(&block_, context_);
    real_pointer_ = reinterpret_cast<void *>(block_.RealBeg());
  } else if (stream_ && origin == HipOrigin::kPool) {
    kind_ = Kind::kQueued;
    QueuePoolFree(block_, *stream_);
  } else {
    kind_ = Kind::kPlain;
    if (!stream_ && origin != HipOrigin::kPool)
      awaited_ = MarkQueuedWork();
    if (awaited_ != WorkMark::kNone && (block_.flags & DeviceBlock::kWatched))
      SetWorkAwaitedByFree(block_.beg, awaited_);
  }
  return true;
}

void HipFree::Undo() {
  counted_.Undo();
  BeginPoolUse(pool_use_);
  switch (kind_) {
    case Kind::kUntracked:
      break;
    case Kind::kPlain:
      SetWorkAwaitedByFree(block_.beg, WorkMark::kNone);
      CancelFree(block_.beg);
      break;
    case Kind::kManaged:
      RestoreManagedBlock(block_);
      break;
    case Kind::kQueued:
      ReusePoolBlock(reinterpret_cast<void *>(block_.beg), block_.size,
                     GetDeviceChunkStart(block_));
      break;
    case Kind::kGraph:
      StoreGraphAllocation(block_);
      break;
  }
}

HipError HipFree::End(HipError error) {
  if (error != kHipSuccess)
    Undo();
  else if (kind_ == Kind::kManaged)
    QuarantineManagedBlock(block_);
  else if (kind_ == Kind::kPlain && !stream_)
    FinishCachedFree(block_.beg, context_);
  // Here HIP 6 clears the last error only if a pool releases memory, which the
  // blocks that we hold keep it from doing.
  if (error == kHipSuccess && kind_ == Kind::kPlain && stream_ &&
      NoteFreeOutsidePools(HipDeviceOf(block_)))
    SucceedHipCall();
  if (error == kHipSuccess && awaited_ != WorkMark::kNone)
    NoteDeviceIsDone(HipDeviceOf(block_), awaited_);
  ReportPendingKernelErrors();
  if (error == kHipSuccess && kind_ == Kind::kPlain && !stream_ &&
      (block_.flags & DeviceBlock::kWatched) &&
      OriginOf(block_) != HipOrigin::kPool)
    CheckCanariesIfStillHeld(block_.beg, CanaryOccasion::kFree);
  if (!stream_)
    FillCachedPoolBlocks();
  return error;
}

bool ReportIfBadRelease(const ScopedHipCall &call, const void *ptr,
                        HipOrigin origin) {
  const uptr addr = reinterpret_cast<uptr>(ptr);
  if (!addr || !flags()->check_hip_calls || !DeviceChecksAreOn())
    return false;
  DeviceBlock block;
  if (!GetDeviceAllocator().Find(addr, &block))
    return origin != HipOrigin::kNone &&
           GetDeviceAllocator().FindFormer(addr, &block) &&
           OriginOf(block) == origin && !IsKnownToHip(addr) &&
           ReportBadHipFree(call, block, block.beg);
  if (!IsApplicationHipBlock(block) || addr != block.beg)
    return false;
  if (block.FreeWasCalled())
    return ReportBadHipFree(call, block, addr);
  return OriginOf(block) != origin && ReportHipFreeMismatch(call, addr);
}

}  // namespace __asan
