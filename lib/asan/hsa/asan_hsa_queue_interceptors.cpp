//===-- asan_hsa_queue_interceptors.cpp -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Interceptors of the HSA calls that wait for or store to a signal, reserve a
// queue's packets, or destroy a queue.
//
//===----------------------------------------------------------------------===//

#include "asan/core/asan_rocm_interceptor.h"
#include "asan/kernel/asan_kernel_dispatches.h"
#include "asan/kernel/asan_kernel_hostcalls.h"
#include "asan/kernel/asan_kernel_launches.h"
#include "asan/kernel/asan_kernel_mailbox.h"
#include "asan/kernel/asan_kernel_selection.h"
#include "sanitizer_common/sanitizer_hsa_calls.h"
#include "sanitizer_common/sanitizer_hsa_value_calls.h"
#include "sanitizer_common/sanitizer_rocm_modules.h"

using namespace __asan;

// Defines an interceptor of an HSA function that does not return a status.
#define HSA_VALUE_INTERCEPTOR(result, name, ...) \
  static result (*Real_##name())(__VA_ARGS__) {  \
    AsanInitFromRtl();                           \
    const auto function = real::name.Get();      \
    if (!function)                               \
      Die();                                     \
    return function;                             \
  }                                              \
  ROCM_INTERCEPTOR(HsaLibrary, result, name, __VA_ARGS__)

// Only a program's own waits report kernels' errors. HIP waits with its locks
// held, and an error callback that calls HIP would deadlock on them, so HIP's
// interceptors report later instead.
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

// A kernel's report identifies its dispatch packet. This records which launch
// each packet belongs to.
HSA_VALUE_INTERCEPTOR(u64, hsa_queue_add_write_index_screlease,
                      const HsaQueue *queue, u64 count) {
  const u64 index = Real_hsa_queue_add_write_index_screlease()(queue, count);
  NoteQueuePacket(queue->ring,
                  queue->ring + queue->packet_count * kHsaPacketSize, index,
                  count);
  return index;
}

#define SIGNAL_STORE_INTERCEPTOR(name)                             \
  HSA_VALUE_INTERCEPTOR(void, name, HsaHandle signal, s64 value) { \
    CountDispatchesIfDoorbell(signal);                             \
    Real_##name()(signal, value);                                  \
  }

SIGNAL_STORE_INTERCEPTOR(hsa_signal_store_relaxed)
SIGNAL_STORE_INTERCEPTOR(hsa_signal_store_screlease)
SIGNAL_STORE_INTERCEPTOR(hsa_signal_store_release)

HSA_INTERCEPTOR(hsa_queue_destroy, HsaQueue *queue) {
  HSA_INTERCEPTOR_ENTER(hsa_queue_destroy);
  RemoveApplicationQueue(queue);
  RemoveQueueForSkipping(queue);
  return real::hsa_queue_destroy(queue);
}
