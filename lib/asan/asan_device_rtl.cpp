//===-- asan_device_rtl.cpp -----------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Starts the device checks and connects their layers. It also takes them
// through the HSA runtime's start, its shutdown, and fork.
//
//===----------------------------------------------------------------------===//

#include "asan/check/asan_canary.h"
#include "asan/check/asan_device_leaks.h"
#include "asan/check/asan_gpu_fault.h"
#include "asan/check/asan_registrations.h"
#include "asan/check/asan_stream_races.h"
#include "asan/core/asan_block_kind.h"
#include "asan/core/asan_block_listener.h"
#include "asan/core/asan_block_states.h"
#include "asan/core/asan_blocks.h"
#include "asan/core/asan_bounds_memory.h"
#include "asan/core/asan_device_chunk.h"
#include "asan/core/asan_device_hooks.h"
#include "asan/core/asan_hip_library.h"
#include "asan/core/asan_pieces.h"
#include "asan/core/asan_reservations.h"
#include "asan/core/asan_rocm_interceptor.h"
#include "asan/core/asan_table.h"
#include "asan/core/asan_written_map.h"
#include "asan/hip/asan_hip_graph_memory.h"
#include "asan/hip/asan_hip_kernels.h"
#include "asan/hip/asan_hip_leaks.h"
#include "asan/hip/asan_hip_pool_heap.h"
#include "asan/hip/asan_hip_pool_quarantine.h"
#include "asan/hip/asan_hip_pools.h"
#include "asan/hsa/asan_hsa_deallocation_callbacks.h"
#include "asan/kernel/asan_kernel_checks.h"
#include "asan/kernel/asan_kernel_code_objects.h"
#include "asan/kernel/asan_kernel_dispatches.h"
#include "asan/kernel/asan_kernel_mailbox.h"
#include "asan/kernel/asan_kernel_managed_variables.h"
#include "asan/kernel/asan_kernel_selection.h"
#include "asan/kernel/asan_shared_shadow_pools.h"
#include "asan/report/asan_report_copy.h"
#include "asan/report/asan_report_turn.h"
#include "sanitizer_common/sanitizer_amdgpu_lifetime.h"

namespace __asan {

static void OnBlockFree(const DeviceBlock &block) {
  if (OriginOf(block) == HipOrigin::kPool)
    ForgetPoolBlock(block.beg);
  if ((block.flags & DeviceBlock::kWatched) && !LeaveCanariesToWait(block))
    CheckCanariesAtFree(block);
}

static bool OnMap(DeviceBlock *mapping) {
  if (IsInPoolHeap(mapping->beg))
    return false;
  *mapping = FitToGraphAllocation(*mapping);
  return true;
}

static void BeforeReservationFree(uptr beg) {
  ForgetPoolHeap(beg);
  ForgetGraphAllocation(beg);
}

static void OnRuntimeStart() {
  GetDeviceAllocator().SetQuarantineLimit(DeviceQuarantineLimit());
  StartKernelChecks();
}

static void BeforeRuntimeShutdown() {
  CloseKernelMailbox();
  CloseWrittenMap();
  CloseBoundsTable();
  CloseSharedShadowPools();
  FinishCanaries();
  // Tools that ROCr unloads may still free blocks.
  GetDeviceAllocator().SetQuarantineLimit(0);
  GetDeviceAllocator().Drain();
}

static void ForgetLifetime(const StackTrace &stack, bool orphans_may_leak) {
  // This comes first, since the steps below would write to the table, whose
  // memory may be gone.
  ForgetBoundsTable();
  ForgetWrittenMap();
  StopCheckingPools();
  OrphanAllBlocks(RecordStack(stack), orphans_may_leak);
  WithdrawManagedVariables();
  ForgetKernelChecks();
  ForgetKernelMailboxPin();
  ForgetSharedShadowPools();
  RemoveAllCodeObjects(ForgetErrorSites);
  ForgetKernelHandles();
  ForgetApplicationQueues();
  ForgetQueuesForSkipping();
  ForgetCanaries();
  ForgetRegistrations();
  ForgetStreamRaces();
  ForgetDeallocationCallbacks();
  ForgetHeldPoolBlocks(/*device=*/-1);
  ForgetPoolHeaps();
  ForgetReservations();
}

static void OnRuntimeEnd() {
  // The shutdown event comes through ROCr's frames, which have no frame
  // pointers, so use the slow unwinder.
  GET_STACK_TRACE(kStackTraceMax, /*fast=*/false);
  ForgetLifetime(stack, /*orphans_may_leak=*/true);
}

void LockDeviceTables() {
  CloseTablesForFork();
  LockHostQuarantine();
}

void UnlockDeviceTables(bool fork_child) {
  UnlockHostQuarantine();
  OpenTablesAfterFork(fork_child);
  if (fork_child) {
    ForgetCanaryThreads();
    ForgetKernelMailboxInChild();
    EndReportTurn();
  }
  // The child inherits no device mapping, so the addresses are free for reuse.
  if (fork_child && AmdgpuLifetimeAfterForkInChild()) {
    GET_STACK_TRACE_THREAD;
    ForgetLifetime(stack, /*orphans_may_leak=*/false);
  }
}

static void RequireInRange(const char *flag, int value, int max, int min = 0) {
  if (value >= min && value <= max)
    return;
  Report("ERROR: %s: %s=%d is not between %d and %d\n", SanitizerToolName, flag,
         value, min, max);
  Die();
}

void InitializeDeviceChecks() {
  ResumeReportCopy();
  // An IPC handle can only skip a left redzone that is smaller than
  // kHsaVramBlockSize, which limits device_redzone.
  RequireInRange("device_redzone", flags()->device_redzone,
                 kHsaVramBlockSize / 2);
  RequireInRange("device_redzone_max_percent",
                 flags()->device_redzone_max_percent, 100);
  RequireInRange("device_quarantine_size_mb",
                 flags()->device_quarantine_size_mb, 1 << 24);
  RequireInRange("device_shutdown_timeout", flags()->device_shutdown_timeout,
                 1 << 24);
  RequireInRange("device_canary_max_size", flags()->device_canary_max_size,
                 1 << 30);
  RequireInRange("device_canary_timeout", flags()->device_canary_timeout,
                 1 << 24);
  RequireInRange("shared_shadow_size_mb", flags()->shared_shadow_size_mb,
                 1 << 24);
  RequireInRange("skip_launches", flags()->skip_launches, __INT_MAX__);
  RequireInRange("kernel_exit_timeout", flags()->kernel_exit_timeout, 1 << 24);
  RequireInRange("device_malloc_fill_byte", flags()->device_malloc_fill_byte,
                 255, /*min=*/-1);
  block_listener = {OnBlockFree, RetireCanaries, OnMap, EndBlocksInPoolHeap,
                    BeforeReservationFree};
  InitializeCanaries();
  HsaLibrary().SetPath(flags()->hsa_library);
  HipLibrary().SetPath(flags()->hip_library);
  InitializeAmdgpuLifetime({OnRuntimeStart, BeforeRuntimeShutdown, OnRuntimeEnd,
                            ExplainGpuMemoryFault},
                           flags()->device_shutdown_timeout);
  InstallDeviceLeakPolicy();
  InitializeGpuFaults();
  InitializeHipLeakCheck();
  InitializeKernelSelection();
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
