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

// How the tool takes part. Each runs on the thread that changes the lifetime.
struct AmdgpuLifetimeCallbacks {
  // The runtime is up; other threads are not checked yet.
  void (*on_start)();
  // The last hsa_shut_down is about to be forwarded. HSA calls still work.
  void (*before_shutdown)();
  // Once for each lifetime, however its end was seen. HSA calls do not work.
  void (*on_end)();
  // On the runtime's event thread, before it deals with the fault itself.
  void (*on_memory_fault)(const HsaEvent &fault);
};

void InitializeAmdgpuLifetime(const AmdgpuLifetimeCallbacks &callbacks,
                              u32 shutdown_timeout_seconds);

// The bodies of the interceptors.
HsaStatus AmdgpuInit();
HsaStatus AmdgpuShutDown();

// Returns whether the parent's runtime was running, and so is lost.
bool AmdgpuLifetimeAfterForkInChild();

// Logs how often each message was held back as a repetition.
void LogAmdgpuTotals();

}  // namespace __sanitizer

#endif  // SANITIZER_AMDGPU_LIFETIME_H
