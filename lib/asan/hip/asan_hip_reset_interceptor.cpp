//===-- asan_hip_reset_interceptor.cpp ------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The interceptor of hipDeviceReset. Which of the device's blocks a reset frees
// depends on HIP's version, so HIP is asked about each block afterwards.
//
//===----------------------------------------------------------------------===//

#include "asan/check/asan_registrations.h"
#include "asan/core/asan_block_kind.h"
#include "asan/core/asan_block_states.h"
#include "asan/core/asan_blocks.h"
#include "asan/core/asan_device_chunk.h"
#include "asan/core/asan_hip_calls.h"
#include "asan/core/asan_hip_types.h"
#include "asan/core/asan_open_captures.h"
#include "asan/hip/asan_hip_free.h"
#include "asan/hip/asan_hip_leaks.h"
#include "asan/hip/asan_hip_managed.h"
#include "asan/hip/asan_hip_pool_quarantine.h"
#include "asan/hip/asan_hip_pool_usage.h"
#include "asan/hip/asan_hip_pools.h"
#include "asan/hip/asan_hip_queued_frees.h"
#include "asan/hip/asan_hip_stream_fill.h"
#include "asan/hip/asan_hip_waits.h"
#include "asan/kernel/asan_kernel_mailbox.h"
#include "asan/kernel/asan_kernel_managed_variables.h"

using namespace __asan;

using Blocks = InternalMmapVector<DeviceBlock>;

template <class Predicate>
static void ListUnfreedBlocks(Blocks *blocks, Predicate is_wanted) {
  GetDeviceAllocator().ForEach([&](const DeviceBlock &block) {
    if (block.state == DeviceBlock::kLive && IsApplicationHipBlock(block) &&
        is_wanted(block))
      blocks->push_back(block);
  });
}

// HIP 5.2 forgets its blocks without giving them back to HSA.
static void FreeAbandonedBlocks(int device, ThreadAndStack reset) {
  Blocks blocks;
  ListUnfreedBlocks(&blocks, [&](const DeviceBlock &block) {
    return HipDeviceOf(block) == device &&
           (!block.IsAdopted() || KindOf(block) == DeviceBlockKind::kCarved);
  });
  for (const DeviceBlock &block : blocks) {
    DeviceBlock claimed;
    if (!IsKnownToHip(block.beg) && CallFree(block.beg, reset, &claimed))
      FinishCachedFree(block.beg, reset);
  }
}

HIP_INTERCEPTOR(hipDeviceReset, void) {
  HIP_INTERCEPTOR_ENTER(hipDeviceReset);
  BufferedStackTrace stack;
  call.UnwindInto(&stack);
  const ThreadAndStack reset = RecordStack(stack);
  int device = 0;
  real_hip::hipGetDevice(&device);
  Blocks managed;
  // Managed memory belongs to all devices, so HIP frees it only if there is
  // just one device. With more, other threads may still be using the memory.
  int device_count = 0;
  if (real_hip::hipGetDeviceCount(&device_count) == kHipSuccess &&
      device_count == 1)
    ListUnfreedBlocks(&managed, IsPaddedManagedBlock);
  if (!managed.empty())
    AwaitDeviceAsFreeDoes(device);
  ReportPendingKernelErrors();
  for (DeviceBlock &block : managed) WithdrawManagedBlock(&block, reset);

  ForgetStreamMarkers(device);
  ForgetFillsOfDevice(device);
  ForgetHeldPoolBlocks(device);
  const u64 frees = StreamOrderClock();
  WithdrawManagedVariables();
  const HipWait wait = HipWait::ForReset();
  const HipError error = wait.End(REAL_HIP(hipDeviceReset)());
  EnterManagedVariables();
  ReportPendingKernelErrors();
  for (const DeviceBlock &block : managed) {
    if (error != kHipSuccess || IsKnownToHip(block.beg))
      RestoreManagedBlock(block);
    else
      QuarantineManagedBlock(block);
  }
  if (error != kHipSuccess)
    return error;
  ForgetCapturesOfDevice(device);
  FinishFreesOfDevice(device, frees);
  ForgetRegistrationsOfDevice(device);
  FreeAbandonedBlocks(device, reset);
  NoteHipDeviceReset(device);
  ForgetPoolUsageOfDevice(device);
  return error;
}
