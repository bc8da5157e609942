//===-- asan_canary_launch.cpp --------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Waits for a kernel by polling a marker. Synchronizing with the stream, or
// just querying it, would invalidate another stream's capture, and the former
// has no deadline.
//
//===----------------------------------------------------------------------===//

#include "asan/check/asan_canary_launch.h"

#include "asan/check/asan_canary.h"
#include "asan/core/asan_hip_types.h"
#include "asan/core/asan_stream_marker.h"

namespace __asan {

static atomic_uint64_t settled_launches;
static atomic_uint8_t warned_of_timeout;

static bool WaitForStream(HipStream stream) {
  constexpr u64 kSecond = 1000000000, kPollMicroseconds = 50;
  const HipEvent marker = MarkStream(stream);
  if (!marker)
    return false;
  const u64 deadline =
      MonotonicNanoTime() + flags()->device_canary_timeout * kSecond;
  bool has_passed;
  while (!(has_passed = StreamHasPassed(marker)) &&
         MonotonicNanoTime() < deadline)
    internal_usleep(kPollMicroseconds);
  DropMarker(marker);
  if (has_passed)
    return true;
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
