//===-- asan_kernel_exit.cpp ----------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Waits at exit for kernels that the program has not waited for, so that their
// errors are not lost. HIP has no wait with a time limit, so another thread
// makes the call.
//
//===----------------------------------------------------------------------===//

#include "asan/kernel/asan_kernel_exit.h"

#include "asan/core/asan_hip_calls.h"
#include "asan/core/asan_hip_types.h"
#include "asan/kernel/asan_kernel_checks.h"
#include "asan/kernel/asan_kernel_mailbox.h"
#include "sanitizer_common/sanitizer_amdgpu_mem_funcs.h"

namespace __asan {

static atomic_uint64_t busy_devices;  // One bit for each HIP device.
static atomic_uint8_t devices_are_idle;

static void *SynchronizeDevices(void *devices) {
  for (int device = 0; device < 64; device++)
    if ((reinterpret_cast<uptr>(devices) >> device & 1) &&
        real_hip::hipSetDevice(device) == kHipSuccess)
      real_hip::hipDeviceSynchronize();
  atomic_store(&devices_are_idle, 1, memory_order_release);
  return nullptr;
}

void AwaitRunningKernels() {
  const uptr devices = atomic_exchange(&busy_devices, 0, memory_order_relaxed);
  if (!devices || AmdgpuMemFuncs::State() != AmdgpuRuntimeState::kRunning)
    return;
  const int timeout = flags()->kernel_exit_timeout;
  const u64 deadline = MonotonicNanoTime() + timeout * 1000000000ULL;
  if (timeout) {
    atomic_store_relaxed(&devices_are_idle, 0);
    void *thread = internal_start_thread(SynchronizeDevices,
                                         reinterpret_cast<void *>(devices));
    while (!atomic_load(&devices_are_idle, memory_order_acquire) &&
           MonotonicNanoTime() < deadline)
      internal_usleep(500);
    if (atomic_load(&devices_are_idle, memory_order_acquire))
      internal_join_thread(thread);
    else
      Report(
          "WARNING: %s: kernels still run %d second(s) after exit began, and "
          "their later errors are not reported (kernel_exit_timeout)\n",
          SanitizerToolName, timeout);
  }
  ReportPendingKernelErrors();
}

static void AwaitCheckedKernels() {
  if (HasInstrumentedKernels())
    AwaitRunningKernels();
}

// HIP is initialized by now, so our exit handler runs before HIP's own. If a
// later exit handler launches a kernel, the device's bit is clear again, and
// our handler is registered once more.
void AwaitKernelsAtExit(int hip_device) {
  const u64 bit = u64{1} << (hip_device & 63);
  u64 devices = atomic_load_relaxed(&busy_devices);
  while (!(devices & bit)) {
    if (!atomic_compare_exchange_weak(&busy_devices, &devices, devices | bit,
                                      memory_order_relaxed))
      continue;
    Atexit(AwaitCheckedKernels);
    return;
  }
}

}  // namespace __asan
