//===-- sanitizer_amdgpu_mem_funcs.h ----------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The AMDGPU back end of the device allocator.
//
//===----------------------------------------------------------------------===//

#ifndef SANITIZER_AMDGPU_MEM_FUNCS_H
#define SANITIZER_AMDGPU_MEM_FUNCS_H

#include "sanitizer_common/sanitizer_amdgpu_state.h"
#include "sanitizer_common/sanitizer_device_block.h"
#include "sanitizer_common/sanitizer_hsa_calls.h"

namespace __sanitizer {

// Makes the device allocator's calls into the HSA runtime, and records the
// runtime's state. It makes no call once the runtime has shut down. Thread-safe
// and lock-free.
class AmdgpuMemFuncs {
 public:
  using Status = HsaStatus;
  static constexpr Status kSuccess = kHsaSuccess;
  static constexpr Status kOutOfMemory = kHsaOutOfResources;

  struct ScopedUse : ScopedHsaCall {
    ScopedUse() : ScopedHsaCall(HsaFunction::hsa_amd_memory_pool_free) {}
  };

  // A null result always comes with an error status.
  static void *Allocate(const DeviceSource &source, uptr size, Status *status);
  static void Deallocate(void *ptr);
  // Serves the program's own queries. Lookups of ours never call the runtime.
  static bool GetPointerInfo(const void *ptr, HsaPointerInfo *info,
                             HsaListAllocator allocate_list, u32 *agent_count,
                             HsaHandle **agents, Status *status);

  // Whether ROCr carves requests for this source out of its own larger blocks.
  // It then reuses memory without clearing it, so a freed block is as good as a
  // new one.
  static bool IsInterchangeable(const DeviceSource &source);
  static uptr Capacity(DeviceId device);
  static bool MayRelease();
  static void PrintState();

  static AmdgpuRuntimeState State() { return GetAmdgpuRuntimeState(); }
  static void SetState(AmdgpuRuntimeState state);
  static bool IsAmdgpuRuntimeShutdown() {
    return State() == AmdgpuRuntimeState::kShutDown;
  }
  // Returns true for the one caller that ends the lifetime.
  static bool NotifyAmdgpuRuntimeShutdown();
};

}  // namespace __sanitizer

#endif  // SANITIZER_AMDGPU_MEM_FUNCS_H
