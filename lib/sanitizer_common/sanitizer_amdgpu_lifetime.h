//===-- sanitizer_amdgpu_lifetime.h -----------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Follows the HSA runtime through hsa_init, hsa_shut_down and fork.
//
//===----------------------------------------------------------------------===//

#ifndef SANITIZER_AMDGPU_LIFETIME_H
#define SANITIZER_AMDGPU_LIFETIME_H

#include "sanitizer_common/sanitizer_hsa_types.h"

namespace __sanitizer {

// The tool's callbacks. The first three run on the thread that starts or ends
// the runtime's lifetime.
struct AmdgpuLifetimeCallbacks {
  // The runtime has started, but other threads' calls are not checked yet.
  void (*on_start)();
  // The last hsa_shut_down is about to be forwarded. HSA calls still work.
  void (*before_shutdown)();
  // Called once at the end of each lifetime, however the end was detected. HSA
  // calls do not work.
  void (*on_end)();
  // Called on the runtime's event thread, before the runtime handles the fault.
  void (*on_memory_fault)(const HsaEvent &fault);
};

void InitializeAmdgpuLifetime(const AmdgpuLifetimeCallbacks &callbacks,
                              u32 shutdown_timeout_seconds);

// The bodies of the interceptors of hsa_init and hsa_shut_down.
HsaStatus AmdgpuInit();
HsaStatus AmdgpuShutDown();

// Returns whether the runtime was loaded in the parent, in which case the child
// cannot use it.
bool AmdgpuLifetimeAfterForkInChild();

// Logs the totals of the messages that are printed only the first time.
void LogAmdgpuTotals();

}  // namespace __sanitizer

#endif  // SANITIZER_AMDGPU_LIFETIME_H
