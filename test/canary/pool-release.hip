// A pool of HIP 6 releases blocks inside a wait. Their canaries share that
// wait's one job, and a change is reported before the wait returns.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// REQUIRES: rocm-6.3
// RUN: %hip_any_gpu %s -o %t %link_hip
// RUN: %env_asan_opts=device_quarantine_size_mb=1:halt_on_error=0 %run(xnack=0,small_bar=1) %t

// RUN: %hip_any_gpu %S/jobs.hip -o %t.jobs %link_hip
// DEFINE: %{at-most} = %env_asan_opts=device_quarantine_size_mb=4 %python %S/Inputs/count_jobs.py
// RUN: %{at-most} 605 %run(stats=1) %t.jobs pooled 300
// RUN: %{at-most} 605 %run(stats=1) %t.jobs keep-pool pooled 300

#include <hip/hip_runtime.h>

#include "../hip/Inputs/hip_test.h"

// HIP would keep a block that is passed as a pointer, and release it later from
// a thread of its own.
__global__ void store(uintptr_t block) {
  *reinterpret_cast<char *>(block) = 1; // NOLINT(performance-no-int-to-ptr)
}

int main() {
  constexpr size_t Size = 300 * KiB;
  hipStream_t stream = newStream();
  char *stale = poolBytes(Size, stream), *later[4];
  for (char *&block : later)
    block = poolBytes(Size, stream);
  EXPECT_OK(hipFreeAsync(stale, stream));
  EXPECT_OK(hipStreamSynchronize(stream));
  store<<<1, 1, 0, stream>>>(reinterpret_cast<uintptr_t>(stale));
  // These push the stale block out of the pools' quarantine.
  for (char *block : later)
    EXPECT_OK(hipFreeAsync(block, stream));
  expectReport(
      {"heap-use-after-free", "found by a canary", "hipStreamSynchronize"},
      [&] { EXPECT_OK(hipStreamSynchronize(stream)); });
}
