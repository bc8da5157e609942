//===-- asan_pool_interface.cpp -------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Implements <sanitizer/amdgpu_asan_interface.h>, through which a program's own
// allocator declares its slabs and the pieces that it hands out.
//
//===----------------------------------------------------------------------===//

#include "asan/asan_internal.h"
#include "asan/check/asan_bad_free.h"
#include "asan/core/asan_blocks.h"
#include "asan/core/asan_bounds_memory.h"
#include "asan/core/asan_pieces.h"
#include "asan/core/asan_written_map.h"
#include "asan/hip/asan_hip_capture.h"
#include "asan/hip/asan_hip_pools.h"
#include "asan/hip/asan_hip_queued_frees.h"
#include "asan/kernel/asan_kernel_mailbox.h"
#include "lsan/lsan_common.h"

using namespace __asan;

// `change` gets the call's thread and stack, and returns a verdict.
template <class Change>
static void ChangePools(const BufferedStackTrace &stack, Change change) {
  if (DeviceChecksAreOn()) {
    // Report kernels' errors first, so that they describe the pieces as the
    // kernels saw them.
    ReportPendingKernelErrors();
    MakeRoomForPiece();
  }
  const PoolVerdict verdict = change(RecordStack(stack));
  if (UNLIKELY(verdict.misuse != PoolMisuse::kNone))
    ReportPoolMisuse(verdict, &stack);
}

// Returns why the slab cannot be checked, or null. These cases are not errors,
// since an allocator may serve any kind of memory.
static const char *WhySlabIsUnchecked(uptr beg, uptr size) {
  DeviceBlock block;
  const bool is_known = GetDeviceAllocator().Find(beg, &block);
  if (!beg || !size)
    return nullptr;
  if (!is_known || block.state == DeviceBlock::kOrphaned)
    return "it is in no block of HIP or HSA";
  if (KindOf(block) == DeviceBlockKind::kMapping &&
      (!block.IsAllocated() || size > block.End() - beg))
    return "it is not within one mapping";
  if (block.state == DeviceBlock::kLive && HasQueuedFrees(block.beg))
    return "work for an earlier use of its block is still queued";
  return nullptr;
}

static void AddSlab(const BufferedStackTrace &stack, uptr beg, uptr size) {
  const char *why_unchecked = WhySlabIsUnchecked(beg, size);
  static atomic_uint8_t warned;
  if (why_unchecked && !atomic_exchange(&warned, 1, memory_order_relaxed))
    Report(
        "WARNING: %s: the pieces of the slab at %p are not checked: %s. Other "
        "such slabs are not listed.\n",
        SanitizerToolName, reinterpret_cast<void *>(beg), why_unchecked);
  ChangePools(stack, [&](ThreadAndStack call) {
    return AddSlab(beg, size, call, /*is_checked=*/!why_unchecked);
  });
}

static void Allocate(const BufferedStackTrace &stack, uptr beg, uptr size) {
  if (!beg)
    return;
  ChangePools(stack, [&](ThreadAndStack call) {
    const PoolVerdict verdict =
        AllocatePiece(beg, size, call, !__lsan::DisabledInThisThread());
    if (UNLIKELY(WritesAreTracked()) && verdict.misuse == PoolMisuse::kNone &&
        HasOnlyOneUse(beg))
      MarkUnwritten(beg, size);
    return verdict;
  });
}

// Returns the ticket of a free that has yet to take effect, or 0.
static uptr Free(const BufferedStackTrace &stack, uptr beg, StreamId stream) {
  uptr ticket = 0;
  if (beg)
    ChangePools(stack, [&](ThreadAndStack call) {
      return FreePiece(beg, call, stream, &ticket);
    });
  return ticket;
}

#define POOL_INTERFACE extern "C" SANITIZER_INTERFACE_ATTRIBUTE void

#define ENTER_POOL_CALL \
  AsanInitFromRtl();    \
  GET_STACK_TRACE_DEVICE

POOL_INTERFACE __amdgpu_asan_pool_add(uptr base, uptr size) {
  ENTER_POOL_CALL;
  AddSlab(stack, base, size);
}

POOL_INTERFACE __amdgpu_asan_pool_remove(uptr base) {
  ENTER_POOL_CALL;
  ChangePools(stack, [&](ThreadAndStack) { return RemoveSlab(base); });
}

POOL_INTERFACE __amdgpu_asan_pool_alloc(uptr ptr, uptr size) {
  ENTER_POOL_CALL;
  Allocate(stack, ptr, size);
}

POOL_INTERFACE __amdgpu_asan_pool_free(uptr ptr) {
  ENTER_POOL_CALL;
  Free(stack, ptr, StreamId::kNone);
}

// The piece is valid at once, since any stream may be ordered behind this one.
// It gets its exact bounds once the earlier frees of its bytes take effect.
POOL_INTERFACE __amdgpu_asan_pool_alloc_async(uptr ptr, uptr size,
                                              HipStream stream) {
  ENTER_POOL_CALL;
  if (DeviceChecksAreOn())
    PollStream(stream, /*follows_own_work=*/false);
  Allocate(stack, ptr, size);
}

POOL_INTERFACE __amdgpu_asan_pool_free_async(uptr ptr, HipStream stream) {
  ENTER_POOL_CALL;
  if (!DeviceChecksAreOn()) {
    Free(stack, ptr, StreamId::kNone);
    return;
  }
  // A graph may use the piece at any time, so a captured free never takes
  // effect.
  if (StreamCapture(stream).active()) {
    Free(stack, ptr, CaptureOf(IdentifyStream(stream)));
  } else if (const uptr ticket = Free(stack, ptr, IdentifyStream(stream))) {
    FinishInStreamOrder(
        stream,
        {[](uptr subject, u64) { FinishPieceFree(subject); }, ticket, 0});
    PollStream(stream, /*follows_own_work=*/false);
  }
}
