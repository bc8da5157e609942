//===-- asan_canary_launch.cpp --------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Waits for a kernel through a stream callback. Synchronizing with the stream,
// or just querying it, would invalidate another stream's capture, and the
// former has no deadline.
//
//===----------------------------------------------------------------------===//

#include "asan/check/asan_canary_launch.h"

#include "asan/check/asan_canary.h"
#include "asan/check/asan_canary_wait.h"
#include "asan/core/asan_hip_calls.h"
#include "asan/core/asan_hip_types.h"
#include "sanitizer_common/sanitizer_allocator_internal.h"

namespace __asan {

// The callback may come after the wait has been given up. Whichever of the two
// is last frees the state.
enum : u32 { kRunning, kFinished, kGivenUp };

static atomic_uint64_t settled_launches;
static atomic_uint8_t warned_of_timeout;

static void OnStreamPassed(HipStream, HipError, void *data) {
  auto *state = static_cast<atomic_uint32_t *>(data);
  if (atomic_exchange(state, kFinished, memory_order_acq_rel) == kGivenUp)
    InternalFree(state);
  else
    FutexWake(state, 1);
}

static bool WaitForStream(HipStream stream) {
  auto *state =
      static_cast<atomic_uint32_t *>(InternalAlloc(sizeof(atomic_uint32_t)));
  atomic_store_relaxed(state, kRunning);
  if (real_hip::hipStreamAddCallback(stream, OnStreamPassed, state, 0)) {
    InternalFree(state);
    return false;
  }
  WaitForChange(state, kRunning);
  if (atomic_exchange(state, kGivenUp, memory_order_acq_rel) == kFinished) {
    InternalFree(state);
    return true;
  }
  if (!atomic_exchange(&warned_of_timeout, 1, memory_order_relaxed))
    Report(
        "WARNING: AddressSanitizer: device_canaries_after_kernel has waited "
        "%d s (device_canary_timeout) for a kernel, and goes on without it\n",
        flags()->device_canary_timeout);
  return false;
}

void VerifyCanariesAfterLaunch(const KernelLaunch &launch, bool runs) {
  if (LIKELY(!flags()->device_canaries_after_kernel))
    return;
  if (runs && !WaitForStream(launch.stream))
    return;
  // Intact canaries clear earlier launches only if none of those still runs.
  const u64 settled =
      atomic_fetch_add(&settled_launches, 1, memory_order_acq_rel) + 1;
  if (runs)
    VerifyCanariesAfterKernel(settled == LastKernelLaunch() ? settled : 0);
}

}  // namespace __asan
