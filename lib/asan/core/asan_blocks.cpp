//===-- asan_blocks.cpp ---------------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Chooses redzones, records stacks, and turns wrong frees into reports.
//
//===----------------------------------------------------------------------===//

#include "asan/core/asan_blocks.h"

#include "asan/check/asan_canary.h"
#include "asan/asan_descriptions.h"
#include "asan/report/asan_place_text.h"
#include "asan/core/asan_hip_calls.h"
#include "asan/core/asan_block_kind.h"
#include "asan/hip/asan_hip_pools.h"
#include "asan/hsa/asan_hsa_deallocation_callbacks.h"
#include "asan/kernel/asan_kernel_checks.h"
#include "asan/asan_report.h"
#include "lsan/lsan_common.h"
#include "sanitizer_common/sanitizer_amdgpu_topology.h"
#include "sanitizer_common/sanitizer_stackdepot.h"

namespace __asan {

ThreadAndStack RecordStack(const StackTrace &stack) {
  const AsanThread *thread = GetCurrentThread();
  const u32 tid = thread ? GetCurrentTidOrInvalid() : kMainTid;
  // Below a HIP call, the frames of interest begin at that call.
  const StackTrace *hip_stack = StackOfHipCall();
  if (hip_stack && hip_stack->size)
    return {tid, StackDepotPut(*hip_stack)};
  if (LIKELY(stack.size))
    return {tid, StackDepotPut(stack)};
  // The unwinder gives up on threads that ASan does not know, and a report
  // needs a frame to print.
  const uptr pc = StackTrace::GetCurrentPc();
  return {tid, StackDepotPut(StackTrace(&pc, 1))};
}

bool IsCalledByRocm(const StackTrace &stack) {
  return stack.size > 1 && IsInRocmModule(stack.trace[1]);
}

DeviceBlock DescribeMapping(DeviceBlockKind kind, uptr beg, uptr size,
                            const StackTrace &stack) {
  DeviceBlock block = {};
  block.beg = beg;
  block.size = size;
  block.source.device = kUnknownDevice;
  block.flags = DeviceBlock::kAdopted;
  block.tool_kind = static_cast<u8>(kind);
  InitDeviceChunk(&block, RecordStack(stack), /*may_leak=*/false);
  return block;
}

uptr ForgetMapping(DeviceBlockKind kind, uptr beg, ThreadAndStack end) {
  return GetDeviceAllocator().WithBooks([&](auto &books) -> uptr {
    DeviceBlock *block = books.Find(beg);
    if (!block || block->beg != beg || KindOf(*block) != kind)
      return 0;
    MarkDeviceChunkFreed(block, end);
    return books.Remove(block).size;
  });
}

bool FindAllocationAt(const void *ptr, DeviceBlock *block) {
  const uptr addr = reinterpret_cast<uptr>(ptr);
  return GetDeviceAllocator().Find(addr, block) && block->beg == addr &&
         block->state == DeviceBlock::kLive &&
         !(block->flags & DeviceBlock::kAdopted);
}

void *HideFromRuntime(const void *ptr) {
  const uptr addr = reinterpret_cast<uptr>(ptr);
  DeviceBlock block;
  const bool hidden =
      GetDeviceAllocator().Find(addr, &block) &&
      !(block.flags & DeviceBlock::kAdopted) &&
      (block.state != DeviceBlock::kLive ||
       addr - block.beg >= RoundUpTo(block.size, GetPageSizeCached()));
  return hidden ? AddressUnknownToRuntime() : const_cast<void *>(ptr);
}

static void ChooseRedzones(DeviceBlock *request) {
  const uptr page = GetPageSizeCached();
  const uptr redzone = RoundUpTo(flags()->device_redzone, page);
  request->right_redzone = redzone;
  request->left_redzone = flags()->device_left_redzone ? redzone : 0;
  if (request->IsHostMemory())
    return;
  const ScopedHipCall *hip_call = ScopedHipCall::Current();
  if (GetAmdgpuTopology().runtime_is_instrumented())
    request->left_redzone = Max<uptr>(request->left_redzone, page);
  else if (IsAligned(request->size, kHsaVramBlockSize) &&
           !(hip_call && hip_call->allocates()))
    request->left_redzone = 0;  // Device-side malloc needs its slabs aligned.
}

HsaStatus AllocateDeviceBlock(HsaFunction function, HsaHandle pool, uptr size,
                              u32 pool_flags, void **result,
                              const StackTrace &stack) {
  const ScopedHsaCall call(function);
  DeviceBlock request = {};
  request.size = size;
  request.source = {pool, pool_flags, static_cast<u8>(function),
                    kUnknownDevice};
  HsaStatus status;
  if (!call.admitted() || !DeviceChecksAreOn() || !size) {
    *result = AmdgpuMemFuncs::Allocate(request.source, size, &status);
    return status;
  }

  request.source.device = GetAmdgpuTopology().DeviceOfPool(pool);
  request.tool_kind =
      static_cast<u8>(function == HsaFunction::hsa_memory_allocate
                          ? DeviceBlockKind::kRegionAllocation
                          : DeviceBlockKind::kPoolAllocation);
  ChooseRedzones(&request);
  if (ScopedHipCall *hip_call = ScopedHipCall::Current())
    hip_call->set_last_allocation_size(size);
  InitDeviceChunk(&request, RecordStack(stack),
                  !IsCalledByRocm(stack) && !__lsan::DisabledInThisThread());
  *result = GetDeviceAllocator().Allocate(request, &status);
  if (UNLIKELY(CanariesAreForced()) && !IsCalledByRocm(stack))
    PlantCanaries(*result);
  VReport(2, "%s: amdgpu: allocate %zu bytes: %p, status 0x%x\n",
          SanitizerToolName, size, *result, status);
  return status;
}

// The program's free cannot reach the runtime, but it is no leak either.
static void ForgetOrphan(uptr addr, ThreadAndStack free) {
  GetDeviceAllocator().WithBooks([&](auto &books) {
    DeviceBlock *block = books.Find(addr);
    if (!block || block->beg != addr)
      return;
    if (block->state == DeviceBlock::kLive) {  // The shutdown is under way.
      MarkDeviceChunkOrphaned(block, free, /*may_leak=*/false);
    } else if (block->state == DeviceBlock::kOrphaned) {
      MarkDeviceChunkFreed(block, free);
      books.Remove(block);
    }
  });
}

// The runtime has confirmed that it has no allocation at `addr`.
static void ReportRefusedFree(HsaFunction function, uptr addr,
                              BufferedStackTrace *stack) {
  DeviceBlock former;
  if (FindHeapChunkByAddress(addr).IsValid())
    ReportDeviceFreeOfForeignMemory(HsaFunctionName(function), addr, stack);
  else if (GetDeviceAllocator().FindFormer(addr, &former) && former.beg == addr)
    ReportInvalidDeviceFree(former, addr, stack);
}

HsaStatus FreeDeviceBlock(RealHsaFunction<void(void *)> real_free, void *ptr,
                          BufferedStackTrace *stack) {
  const ScopedHsaCall call(real_free.function);
  const uptr addr = reinterpret_cast<uptr>(ptr);
  // hipFree has waited for kernels; they met the block as it is now.
  ReportPendingKernelErrors();
  const ThreadAndStack context = RecordStack(*stack);
  VReport(2, "%s: amdgpu: free %p\n", SanitizerToolName, ptr);
  if (UNLIKELY(!call.admitted())) {
    ForgetOrphan(addr, context);
    return real_free(ptr);  // Logs that it is skipped.
  }

  DeviceBlock block;
  switch (GetDeviceAllocator().BeginFree(addr, &block, [&](DeviceBlock &live) {
    // The application's HIP call may have come long before HIP's own free.
    const ThreadAndStack earlier = GetDeviceChunkEnd(live);
    MarkDeviceChunkFreed(&live, earlier.tid == kInvalidTid ? context : earlier);
  })) {
    case DeviceFreeVerdict::kClaimed:
      RunDeallocationCallbacks(block);
      if (OriginOf(block) == HipOrigin::kPool)
        ForgetPoolBlock(addr);
      if (block.flags & DeviceBlock::kWatched)
        CheckCanariesAtFree(block);
      GetDeviceAllocator().FinishFree(addr);
      return kHsaSuccess;
    case DeviceFreeVerdict::kAlreadyFreed:
    case DeviceFreeVerdict::kInterior:
      if (!IsRunningDeallocationCallbacksOf(addr))
        ReportInvalidDeviceFree(block, addr, stack);
      return kHsaInvalidAllocation;
    case DeviceFreeVerdict::kOrphaned:
      // A forked child has no such memory, and ROCr aborts if asked to free it.
      if (AmdgpuMemFuncs::State() == AmdgpuRuntimeState::kForked)
        return kHsaSuccess;
      ReportInvalidDeviceFree(block, addr, stack);
      ForgetOrphan(addr, context);
      return kHsaInvalidAllocation;
    case DeviceFreeVerdict::kUnknown:
      break;
  }
  const HsaStatus status = real_free(ptr);
  if (status == kHsaInvalidAllocation && !IsCalledByRocm(*stack))
    ReportRefusedFree(real_free.function, addr, stack);
  return status;
}

uptr BytesHeldByQuarantine(DeviceId device) {
  uptr bytes = 0;
  // ROCr counts one of its own blocks as free once nothing is left in it.
  uptr carved_block = 0;
  bool only_quarantined = false;
  const auto finish_carved_block = [&] {
    bytes += only_quarantined ? kHsaVramBlockSize : 0;
  };
  GetDeviceAllocator().WithBooks([&](auto &books) {
    if (!books.stats().Get(device).quarantined.blocks)
      return;
    books.ForEach([&](const DeviceBlock *block) {
      if (block->source.device != device ||
          block->state == DeviceBlock::kOrphaned)
        return;
      const bool quarantined = block->state == DeviceBlock::kQuarantined;
      if (!AmdgpuMemFuncs::IsInterchangeable(block->source)) {
        bytes += quarantined ? block->RealSize() : 0;
      } else if (block->RealSize() >= kHsaVramBlockSize) {
        bytes +=
            quarantined ? RoundUpTo(block->RealSize(), kHsaVramBlockSize) : 0;
      } else if (RoundDownTo(block->beg, kHsaVramBlockSize) == carved_block) {
        only_quarantined &= quarantined;
      } else {
        finish_carved_block();
        carved_block = RoundDownTo(block->beg, kHsaVramBlockSize);
        only_quarantined = quarantined;
      }
    });
  });
  finish_carved_block();
  return bytes;
}

}  // namespace __asan
