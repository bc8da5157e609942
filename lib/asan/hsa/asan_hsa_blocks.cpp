//===-- asan_hsa_blocks.cpp -----------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The policy for allocations and frees through HSA: it chooses redzones,
// records stacks, and turns wrong frees into reports.
//
//===----------------------------------------------------------------------===//

#include "asan/hsa/asan_hsa_blocks.h"

#include "asan/check/asan_bad_free.h"
#include "asan/check/asan_block_fill.h"
#include "asan/check/asan_canary.h"
#include "asan/core/asan_block_kind.h"
#include "asan/core/asan_block_listener.h"
#include "asan/core/asan_block_states.h"
#include "asan/core/asan_blocks.h"
#include "asan/core/asan_bounds_memory.h"
#include "asan/core/asan_device_chunk.h"
#include "asan/core/asan_hip_calls.h"
#include "asan/hsa/asan_hsa_deallocation_callbacks.h"
#include "asan/hsa/asan_hsa_redzones.h"
#include "asan/kernel/asan_kernel_mailbox.h"
#include "lsan/lsan_common.h"
#include "sanitizer_common/sanitizer_amdgpu_topology.h"

namespace __asan {

HsaStatus AllocateDeviceBlock(HsaFunction function, HsaHandle pool, uptr size,
                              u32 pool_flags, void **result,
                              const StackTrace &stack, uptr caller_pc) {
  const ScopedHsaCall call(function);
  DeviceBlock request = {};
  request.size = size;
  request.source = {pool, pool_flags, static_cast<u8>(function), kUnknownDevice,
                    /*is_unpacked=*/false};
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
  ScopedHipCall *hip_call = ScopedHipCall::Current();
  request.tool_is_internal = hip_call || !ActsForApplication(caller_pc);
  ChooseRedzones(&request,
                 hip_call ? hip_call->allocates() : !request.tool_is_internal);
  if (hip_call)
    hip_call->set_last_allocation_size(size);
  InitDeviceChunk(&request, RecordStack(stack),
                  !IsCalledByRocm(stack) && !__lsan::DisabledInThisThread());
  *result = GetDeviceAllocator().Allocate(request, &status);
  CompleteBoundsTable();
  // A block that HIP allocates for the application is filled by HIP's
  // interceptor instead.
  if (UNLIKELY(NewBlocksAreFilled()) && ActsForApplication(caller_pc))
    FillNewBlock(*result);
  if (UNLIKELY(CanariesAreForced()) && !IsCalledByRocm(stack))
    PlantCanaries(*result);
  VReport(2, "%s: amdgpu: allocate %zu bytes: %p, status 0x%x\n",
          SanitizerToolName, size, *result, status);
  return status;
}

// The runtime has confirmed that it has no allocation at `addr`.
static void ReportRefusedFree(HsaFunction function, uptr addr,
                              BufferedStackTrace *stack) {
  DeviceBlock former;
  if (FindHeapChunkByAddress(addr).IsValid())
    ReportWrongFree(HsaFunctionName(function), addr, stack);
  else if (GetDeviceAllocator().FindFormer(addr, &former) && former.beg == addr)
    ReportInvalidDeviceFree(former, addr, stack);
}

HsaStatus FreeDeviceBlock(RealHsaFunction<void(void *)> real_free, void *ptr,
                          BufferedStackTrace *stack) {
  const ScopedHsaCall call(real_free.function);
  const uptr addr = reinterpret_cast<uptr>(ptr);
  // Report kernels' errors first, so that they describe the block as allocated.
  // hipFree has already waited for those kernels.
  ReportPendingKernelErrors();
  const ThreadAndStack context = RecordStack(*stack);
  VReport(2, "%s: amdgpu: free %p\n", SanitizerToolName, ptr);
  if (UNLIKELY(!call.admitted())) {
    ForgetOrphan(addr, context);
    return real_free(ptr);  // The stub logs that it skips the call.
  }

  DeviceBlock block;
  switch (BeginRuntimeFree(addr, context, &block)) {
    case DeviceFreeVerdict::kClaimed:
      RunDeallocationCallbacks(block);
      block_listener.on_free(block);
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

}  // namespace __asan
