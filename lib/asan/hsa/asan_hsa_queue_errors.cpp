//===-- asan_hsa_queue_errors.cpp -----------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Intercepts hsa_queue_create, so that the last launches can be listed when an
// error stops a queue. ROCr and HIP print only a status, and then abort.
//
//===----------------------------------------------------------------------===//

#include "asan/check/asan_canary.h"
#include "asan/core/asan_rocm_interceptor.h"
#include "asan/core/asan_table.h"
#include "asan/kernel/asan_kernel_dispatches.h"
#include "asan/kernel/asan_kernel_launches.h"
#include "asan/kernel/asan_kernel_mailbox.h"
#include "asan/kernel/asan_kernel_selection.h"
#include "asan/report/asan_kernel_text.h"
#include "sanitizer_common/sanitizer_rocm_modules.h"

using namespace __asan;

namespace {
struct QueueCallback {
  uptr key;
  HsaQueueCallback callback;
};
}  // namespace

// An entry is overwritten when another queue gets the address.
static RecordTable<QueueCallback> callbacks;

static void OnQueueError(HsaStatus status, HsaQueue *queue, void *data) {
  ReportPendingKernelErrors();
  LaunchList launches = {};
  ListLastLaunches(&launches);
  if (launches.count)
    WarnOfStoppedQueue(status, launches);
  HsaQueueCallback callback = nullptr;
  {
    const TableLock lock(&callbacks);
    if (const QueueCallback *known = callbacks.Find(queue))
      callback = known->callback;
  }
  if (callback)
    callback(status, queue, data);
}

HSA_INTERCEPTOR(hsa_queue_create, HsaHandle agent, u32 size, u32 type,
                HsaQueueCallback callback, void *data, u32 private_size,
                u32 group_size, HsaQueue **queue) {
  HSA_INTERCEPTOR_ENTER(hsa_queue_create);
  // Without a callback, the runtime has a handler of its own.
  const HsaStatus status = real::hsa_queue_create(
      agent, size, type, callback ? OnQueueError : nullptr, data, private_size,
      group_size, queue);
  if (status == kHsaSuccess && ActsForApplication(GET_CALLER_PC())) {
    AddApplicationQueue(*queue);
    ExposeCanariesFromNowOn();
  }
  if (status == kHsaSuccess) {
    AddQueueForSkipping(*queue);
    const TableLock lock(&callbacks);
    callbacks.FindOrAdd(*queue)->callback = callback;
  }
  return status;
}
