//===-- asan_hip_wait_interceptors.cpp ------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Interceptors of the HIP calls that wait for work or query it. Kernels'
// pending errors are reported before the call returns.
//
//===----------------------------------------------------------------------===//

#include "asan/core/asan_hip_calls.h"
#include "asan/core/asan_hip_types.h"
#include "asan/hip/asan_hip_pool_usage.h"
#include "asan/hip/asan_hip_pools.h"
#include "asan/hip/asan_hip_queued_frees.h"
#include "asan/hip/asan_hip_waits.h"
#include "asan/kernel/asan_kernel_mailbox.h"
#include "asan/kernel/asan_running_work.h"

using namespace __asan;

static void OnHipStreamSynchronized(HipStream stream, u64 frees,
                                    WorkMark work) {
  NoteStreamIsDone(stream, work);
  FinishFreesOfStream(stream, frees);
  FillCachedPoolBlocks();
}

static void OnHipDeviceSynchronized(u64 frees, WorkMark work) {
  if (work != WorkMark::kNone)
    NoteDeviceIsDone(CurrentHipDevice(), work);
  if (frees)
    FinishFreesOfDevice(CurrentHipDevice(), frees);
  FillCachedPoolBlocks();
}

enum class Returns { kAtOnce, kWhenDone };

// Unlike a query, a wait also makes HIP's pools give memory back, from HIP 6
// on.
static void NoteIfPoolsRelease(Returns returns, HipStream stream) {
  if (returns == Returns::kWhenDone && UNLIKELY(CountsPoolUsage()) &&
      HipIsAtLeast(6))
    NotePoolsReleaseMemory(DeviceOfStream(stream));
}

// `on_success` may use `frees` and `work`.
#define WAIT(returns, for_what, on_stream, on_success, name, ...) \
  HIP_INTERCEPTOR_ENTER(name, ##__VA_ARGS__);                     \
  call.set_waits();                                               \
  [[maybe_unused]] const u64 frees = StreamOrderClock();          \
  [[maybe_unused]] const WorkMark work = MarkQueuedWork();        \
  const HipWait wait = HipWait::for_what;                         \
  const HipError error = REAL_HIP(name)(__VA_ARGS__);             \
  ReportPendingKernelErrors();                                    \
  if (error == kHipSuccess) {                                     \
    on_success;                                                   \
    NoteIfPoolsRelease(Returns::returns, on_stream);              \
  }                                                               \
  return wait.End(error)

#define WAIT_FOR_DEVICE_INTERCEPTOR(name)             \
  HIP_INTERCEPTOR(name, void) {                       \
    WAIT(kWhenDone, ForDevice(), nullptr,             \
         OnHipDeviceSynchronized(frees, work), name); \
  }

#define WAIT_FOR_EVENT_INTERCEPTOR(name, returns)                         \
  HIP_INTERCEPTOR(name, void *event) {                                    \
    WAIT(returns, ForEvent(event), nullptr, FillCachedPoolBlocks(), name, \
         event);                                                          \
  }

#define WAIT_FOR_STREAM_INTERCEPTORS(name, returns)                     \
  HIP_INTERCEPTOR(name, HipStream stream) {                             \
    WAIT(returns, ForStream(stream), stream,                            \
         OnHipStreamSynchronized(stream, frees, work), name, stream);   \
  }                                                                     \
  HIP_INTERCEPTOR(name##_spt, HipStream stream) {                       \
    WAIT(returns, ForStream(PerThreadStream(stream)), stream,           \
         OnHipStreamSynchronized(PerThreadStream(stream), frees, work), \
         name##_spt, stream);                                           \
  }

WAIT_FOR_DEVICE_INTERCEPTOR(hipDeviceSynchronize)
WAIT_FOR_DEVICE_INTERCEPTOR(hipCtxSynchronize)
WAIT_FOR_EVENT_INTERCEPTOR(hipEventQuery, kAtOnce)
WAIT_FOR_EVENT_INTERCEPTOR(hipEventSynchronize, kWhenDone)
WAIT_FOR_STREAM_INTERCEPTORS(hipStreamQuery, kAtOnce)
WAIT_FOR_STREAM_INTERCEPTORS(hipStreamSynchronize, kWhenDone)
