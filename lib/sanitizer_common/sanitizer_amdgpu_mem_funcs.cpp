//===-- sanitizer_amdgpu_mem_funcs.cpp ------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The device allocator's calls into ROCr.
//
//===----------------------------------------------------------------------===//

#include "sanitizer_common/sanitizer_amdgpu_mem_funcs.h"

#include "sanitizer_common/sanitizer_amdgpu_topology.h"
#include "sanitizer_common/sanitizer_signal_deferral.h"

namespace __sanitizer {

void AmdgpuMemFuncs::SetState(AmdgpuRuntimeState state) {
  atomic_store(&amdgpu_runtime_state, static_cast<u8>(state),
               memory_order_seq_cst);
}

bool AmdgpuMemFuncs::NotifyAmdgpuRuntimeShutdown() {
  constexpr u8 kShutDown = static_cast<u8>(AmdgpuRuntimeState::kShutDown);
  return State() != AmdgpuRuntimeState::kForked &&
         atomic_exchange(&amdgpu_runtime_state, kShutDown,
                         memory_order_seq_cst) != kShutDown;
}

void *AmdgpuMemFuncs::Allocate(const DeviceSource &source, uptr size,
                               Status *status) {
  const auto function = static_cast<HsaFunction>(source.entry_point);
  if (UNLIKELY(IsAmdgpuRuntimeShutdown())) {
    LogSkippedHsaCall(function);
    *status = kHsaNotInitialized;
    return nullptr;
  }
  // If a signal handler called exit while ROCr holds its lock, our checks at
  // exit would deadlock on that lock.
  const ScopedSignalDeferral deferral;
  void *ptr = nullptr;
  // ROCr does not pack a request that has a flag into its shared 2 MiB blocks.
  // This flag changes nothing else that a program can rely on.
  const u32 flags =
      source.flags | (source.is_unpacked ? kHsaAllocateExecutable : 0);
  *status =
      function == HsaFunction::hsa_memory_allocate
          ? real::hsa_memory_allocate(source.pool, size, &ptr)
          : real::hsa_amd_memory_pool_allocate(source.pool, size, flags, &ptr);
  if (*status == kHsaSuccess && !ptr)
    *status = kHsaOutOfResources;
  return *status == kHsaSuccess ? ptr : nullptr;
}

void AmdgpuMemFuncs::Deallocate(void *ptr) {
  if (UNLIKELY(IsAmdgpuRuntimeShutdown())) {
    LogSkippedHsaCall(HsaFunction::hsa_amd_memory_pool_free);
    return;
  }
  const ScopedSignalDeferral deferral;
  const Status status = real::hsa_amd_memory_pool_free(ptr);
  if (status != kHsaSuccess)
    VReport(2, "%s: amdgpu: the runtime did not take back %p: status 0x%x\n",
            SanitizerToolName, ptr, status);
}

bool AmdgpuMemFuncs::GetPointerInfo(const void *ptr, HsaPointerInfo *info,
                                    HsaListAllocator allocate_list,
                                    u32 *agent_count, HsaHandle **agents,
                                    Status *status) {
  if (UNLIKELY(IsAmdgpuRuntimeShutdown())) {
    LogSkippedHsaCall(HsaFunction::hsa_amd_pointer_info);
    *status = kHsaNotInitialized;
    return false;
  }
  *status =
      real::hsa_amd_pointer_info(ptr, info, allocate_list, agent_count, agents);
  return *status == kHsaSuccess;
}

bool AmdgpuMemFuncs::IsInterchangeable(const DeviceSource &source) {
  return source.device < kHostDevice && !source.flags && !source.is_unpacked &&
         GetAmdgpuTopology().carves_vram_blocks();
}

uptr AmdgpuMemFuncs::Capacity(DeviceId device) {
  return GetAmdgpuTopology().VramSize(device);
}

bool AmdgpuMemFuncs::MayRelease() {
  const ScopedUse use;
  return use.admitted() && State() != AmdgpuRuntimeState::kForked;
}

void AmdgpuMemFuncs::PrintState() {
  static const char *const kNames[] = {"not started", "starting",
                                       "running",     "shutting down",
                                       "shut down",   "left behind by fork"};
  Printf("Stats: HSA runtime: %s\n", kNames[static_cast<uptr>(State())]);
}

}  // namespace __sanitizer
