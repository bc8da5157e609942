// A recursion that fits the default stack unchecked also fits it checked.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// RUN: %hip -O2 %s -o %t.plain %link_hip && %run_bare %t.plain
// RUN: %hip_asan -O2 %s -o %t %link_hip && %run %t
// RUN: %if !rocm-5.2 %{ %hip_asan -O2 -mcode-object-version=5 %s -o %t.v5 %link_hip && %run %t.v5 %}

#include "test_program.h"

#include <hip/hip_runtime.h>

// NOLINTNEXTLINE(misc-no-recursion)
static __device__ __noinline__ unsigned fold(const unsigned *words, int count) {
  return count ? (fold(words, count - 1) ^ words[count - 1]) * 3 : 0;
}

static __global__ void foldAll(unsigned *words, int count) {
  words[0] = fold(words, count);
}

int main() {
  constexpr int Depth = 60;
  unsigned *words = nullptr, expected = 0;
  size_t limit = 0;
  EXPECT_OK(hipHostMalloc(&words, Depth * sizeof *words));
  for (int i = 0; i < Depth; ++i) {
    words[i] = i;
    expected = (expected ^ i) * 3;
  }
  foldAll<<<1, 1>>>(words, Depth);
  EXPECT_OK(hipDeviceSynchronize());
  EXPECT_EQ(words[0], expected);
  EXPECT_OK(hipHostFree(words));

  // The program sees the limit that it has set. HIP 5.2 has none.
  if (hipDeviceGetLimit(&limit, static_cast<hipLimit_t>(0)) == hipSuccess)
    EXPECT_EQ(limit, KiB);
}
