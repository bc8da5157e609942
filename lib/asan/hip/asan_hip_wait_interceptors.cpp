//===-- asan_hip_wait_interceptors.cpp ------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Interceptors of HIP's waits. What kernels have reported comes out before a
// wait returns.
//
//===----------------------------------------------------------------------===//

#include "asan/core/asan_hip_calls.h"
#include "asan/core/asan_hip_types.h"
#include "asan/hip/asan_hip_pools.h"
#include "asan/kernel/asan_kernel_mailbox.h"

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
