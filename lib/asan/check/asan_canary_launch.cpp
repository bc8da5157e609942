//===-- asan_canary_launch.cpp --------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Implements device_canaries_after_kernel. It waits for the kernel by polling
// an event that it records in the stream. Synchronizing with the stream, or
// just querying it, would invalidate another stream's capture, and
// synchronizing also has no time limit.
//
//===----------------------------------------------------------------------===//

#include "asan/check/asan_canary_launch.h"

#include "asan/check/asan_canary.h"
#include "asan/core/asan_hip_types.h"
#include "asan/core/asan_open_captures.h"
#include "asan/core/asan_stream_marker.h"

namespace __asan {

static atomic_uint64_t settled_launches;
static atomic_uint8_t warned_of_timeout;

namespace {
enum class Progress { kPending, kPassed, kUnknown };
}  // namespace

// Another thread may begin to capture the stream at any time.
static Progress AskAbout(HipStream stream, HipEvent marker) {
  ScopedCaptureGuard guard;
  if (!guard.AllowsCallAbout(stream))
    return Progress::kUnknown;
  return StreamHasPassed(marker) ? Progress::kPassed : Progress::kPending;
}

static bool WaitForStream(HipStream stream) {
  constexpr u64 kSecond = 1000000000, kPollMicroseconds = 50;
  const HipEvent marker = MarkStream(stream);
  if (!marker)
    return false;
  const u64 deadline =
      MonotonicNanoTime() + flags()->device_canary_timeout * kSecond;
  Progress progress;
  while ((progress = AskAbout(stream, marker)) == Progress::kPending &&
         MonotonicNanoTime() < deadline)
    internal_usleep(kPollMicroseconds);
  DropMarker(marker);
  if (progress != Progress::kPending)
    return progress == Progress::kPassed;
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
  // Intact canaries rule the earlier launches out as suspects only if none of
  // those launches still runs.
  const u64 settled =
      atomic_fetch_add(&settled_launches, 1, memory_order_acq_rel) + 1;
  if (runs)
    VerifyCanariesAfterKernel(settled == LastKernelLaunch() ? settled : 0);
}

}  // namespace __asan
