//===-- asan_device_rtl.cpp -----------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Sets the device checks up, and takes them through shutdown and fork.
//
//===----------------------------------------------------------------------===//

#include "asan/asan_device_rtl.h"

#include "asan/check/asan_canary.h"
#include "asan/core/asan_blocks.h"
#include "asan/check/asan_device_leaks.h"
#include "asan/check/asan_gpu_fault.h"
#include "asan/core/asan_hip_calls.h"
#include "asan/hip/asan_hip_leaks.h"
#include "asan/hip/asan_hip_pool_heap.h"
#include "asan/hsa/asan_hsa_deallocation_callbacks.h"
#include "asan/core/asan_rocm_interceptor.h"
#include "asan/core/asan_reservations.h"
#include "asan/kernel/asan_kernel_checks.h"
#include "asan/kernel/asan_kernel_mailbox.h"
#include "asan/report/asan_report_copy.h"
#include "sanitizer_common/sanitizer_amdgpu_lifetime.h"

namespace __asan {

StaticSpinMutex device_tables_mutex;

static void OnRuntimeStart() {
  GetDeviceAllocator().SetQuarantineLimit(
      static_cast<uptr>(flags()->device_quarantine_size_mb) << 20);
  StartKernelChecks();
}

static void BeforeRuntimeShutdown() {
  StopKernelChecks();
  FinishCanaries();
  // Tools that ROCr unloads may still free blocks.
  GetDeviceAllocator().SetQuarantineLimit(0);
  GetDeviceAllocator().Drain();
}

static void ForgetLifetime(const StackTrace &stack, bool orphans_may_leak) {
  const ThreadAndStack end = RecordStack(stack);
  GetDeviceAllocator().EndLifetime([&](DeviceBlock &block) {
    MarkDeviceChunkOrphaned(&block, end, orphans_may_leak);
  });
  ForgetKernelChecks();
  ForgetCanaries();
  ForgetDeallocationCallbacks();
  ForgetPoolHeaps();
  ForgetReservations();
}

static void OnRuntimeEnd() {
  // The shutdown event comes through ROCr's frames, so unwind slowly.
  GET_STACK_TRACE(kStackTraceMax, /*fast=*/false);
  ForgetLifetime(stack, /*orphans_may_leak=*/true);
}

void LockDeviceTables() SANITIZER_NO_THREAD_SAFETY_ANALYSIS {
  device_tables_mutex.Lock();
  LockHostQuarantine();
}

void UnlockDeviceTables(bool fork_child) SANITIZER_NO_THREAD_SAFETY_ANALYSIS {
  UnlockHostQuarantine();
  device_tables_mutex.Unlock();
  if (fork_child) {
    ForgetCanaryThreads();
    ForgetKernelMailboxInChild();
  }
  // The child inherits no device mapping, so the addresses are free for reuse.
  if (fork_child && AmdgpuLifetimeAfterForkInChild()) {
    GET_STACK_TRACE_THREAD;
    ForgetLifetime(stack, /*orphans_may_leak=*/false);
  }
}

static void RequireInRange(const char *flag, int value, int max) {
  if (value >= 0 && value <= max)
    return;
  Report("ERROR: %s: %s=%d is not between 0 and %d\n", SanitizerToolName, flag,
         value, max);
  Die();
}

void InitializeDeviceChecks() {
  // An IPC handle can skip a left redzone of less than one of ROCr's blocks.
  RequireInRange("device_redzone", flags()->device_redzone,
                 kHsaVramBlockSize / 2);
  RequireInRange("device_quarantine_size_mb",
                 flags()->device_quarantine_size_mb, 1 << 24);
  RequireInRange("device_shutdown_timeout", flags()->device_shutdown_timeout,
                 1 << 24);
  RequireInRange("device_canary_max_size", flags()->device_canary_max_size,
                 1 << 30);
  RequireInRange("device_canary_timeout", flags()->device_canary_timeout,
                 1 << 24);
  RequireInRange("kernel_exit_timeout", flags()->kernel_exit_timeout, 1 << 24);
  InitializeCanaries();
  InitializeReportCopy();
  HsaLibrary().SetPath(flags()->hsa_library);
  HipLibrary().SetPath(flags()->hip_library);
  InitializeAmdgpuLifetime({OnRuntimeStart, BeforeRuntimeShutdown, OnRuntimeEnd,
                            ExplainGpuMemoryFault},
                           flags()->device_shutdown_timeout);
  InstallDeviceLeakPolicy();
  InitializeGpuFaults();
  InitializeHipLeakCheck();
  if (Verbosity())
    Atexit(LogAmdgpuTotals);
}

}  // namespace __asan

using namespace __asan;

HSA_INTERCEPTOR(hsa_init, void) {
  AsanInitFromRtl();
  return AmdgpuInit();
}

HSA_INTERCEPTOR(hsa_shut_down, void) {
  AsanInitFromRtl();
  return AmdgpuShutDown();
}
