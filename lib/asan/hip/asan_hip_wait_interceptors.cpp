//===-- asan_hip_wait_interceptors.cpp ------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Intercepts the calls by which a program learns that kernels have ended, to
// print their reports first.
//
//===----------------------------------------------------------------------===//

#include "asan/hip/asan_hip_pools.h"
#include "asan/kernel/asan_kernel_checks.h"
#include "asan/kernel/asan_kernel_hostcalls.h"
#include "asan/kernel/asan_kernel_launches.h"

using namespace __asan;

// `on_success` may use `frees`.
#define WAIT(on_success, name, ...)                            \
  HIP_INTERCEPTOR_ENTER(name, ##__VA_ARGS__);                  \
  [[maybe_unused]] const u64 frees = StreamOrderedFreeCount(); \
  const HipError error = REAL_HIP(name)(__VA_ARGS__);          \
  ReportPendingKernelErrors();                                 \
  if (error == kHipSuccess)                                    \
    on_success;                                                \
  return error

#define WAIT_FOR_DEVICE_INTERCEPTOR(name) \
  HIP_INTERCEPTOR(name, void) { WAIT(OnHipDeviceSynchronized(frees), name); }

#define WAIT_FOR_EVENT_INTERCEPTOR(name)       \
  HIP_INTERCEPTOR(name, void *event) {         \
    WAIT(FillCachedPoolBlocks(), name, event); \
  }

#define WAIT_FOR_STREAM_INTERCEPTORS(name)                                    \
  HIP_INTERCEPTOR(name, HipStream stream) {                                   \
    WAIT(OnHipStreamSynchronized(stream, frees), name, stream);               \
  }                                                                           \
  HIP_INTERCEPTOR(name##_spt, HipStream stream) {                             \
    WAIT(OnHipStreamSynchronized(PerThreadStream(stream), frees), name##_spt, \
         stream);                                                             \
  }

WAIT_FOR_DEVICE_INTERCEPTOR(hipDeviceSynchronize)
WAIT_FOR_DEVICE_INTERCEPTOR(hipCtxSynchronize)
WAIT_FOR_EVENT_INTERCEPTOR(hipEventQuery)
WAIT_FOR_EVENT_INTERCEPTOR(hipEventSynchronize)
WAIT_FOR_STREAM_INTERCEPTORS(hipStreamQuery)
WAIT_FOR_STREAM_INTERCEPTORS(hipStreamSynchronize)

// HSA's functions that return no status.
#define HSA_VALUE_INTERCEPTOR(result, name, ...)            \
  static result (*Real_##name())(__VA_ARGS__) {             \
    static atomic_uintptr_t cache;                          \
    AsanInitFromRtl();                                      \
    void *real = HsaLibrary().Resolve(#name, &cache);       \
    if (!real)                                              \
      Die();                                                \
    return reinterpret_cast<result (*)(__VA_ARGS__)>(real); \
  }                                                         \
  ROCM_INTERCEPTOR(HsaLibrary, result, name, __VA_ARGS__)

// These serve programs that use HSA. HIP waits with its locks held, and an
// error callback that calls HIP would deadlock on them, so its calls report
// later.
#define SIGNAL_WAIT_INTERCEPTOR(name)                                          \
  HSA_VALUE_INTERCEPTOR(s64, name, HsaHandle signal, u32 condition, s64 value, \
                        u64 timeout, u32 state) {                              \
    const s64 seen = Real_##name()(signal, condition, value, timeout, state);  \
    if (!IsInRocmModule(GET_CALLER_PC()))                                      \
      ReportPendingKernelErrors();                                             \
    const bool wakes = condition == kHsaConditionNotEqual && seen == value &&  \
                       ShouldWakeHostcallListener(GET_CALLER_PC());            \
    return wakes ? value + 1 : seen;                                           \
  }

SIGNAL_WAIT_INTERCEPTOR(hsa_signal_wait_scacquire)
SIGNAL_WAIT_INTERCEPTOR(hsa_signal_wait_relaxed)

// A wave knows its packet, and this ties that to the launch.
HSA_VALUE_INTERCEPTOR(u64, hsa_queue_add_write_index_screlease,
                      const HsaQueue *queue, u64 count) {
  const u64 index = Real_hsa_queue_add_write_index_screlease()(queue, count);
  NoteQueuePacket(queue->ring,
                  queue->ring + queue->packet_count * kHsaPacketSize, index,
                  count);
  return index;
}
