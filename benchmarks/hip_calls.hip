// The time of HIP's calls, with kernels that are not instrumented.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "test_program.h"

#include <benchmark/benchmark.h>
#include <hip/hip_runtime.h>

namespace {

__global__ void increment(int *value) { ++*value; }

void launchAndCopy(benchmark::State &state) {
  int *onDevice = nullptr, onHost[64] = {};
  EXPECT_OK(hipMalloc(&onDevice, sizeof onHost));
  for ([[maybe_unused]] auto step : state) {
    EXPECT_OK(
        hipMemcpy(onDevice, onHost, sizeof onHost, hipMemcpyHostToDevice));
    increment<<<1, 1>>>(onDevice);
    EXPECT_OK(
        hipMemcpy(onHost, onDevice, sizeof onHost, hipMemcpyDeviceToHost));
  }
  EXPECT_EQ(onHost[0], state.iterations());
  EXPECT_OK(hipFree(onDevice));
}

// As deep as a call through a library such as rocBLAS.
// NOLINTNEXTLINE(misc-no-recursion)
[[gnu::noinline]] void launchFromDepth(int depth, int *value) {
  if (depth)
    launchFromDepth(depth - 1, value);
  else
    increment<<<1, 1>>>(value);
  benchmark::ClobberMemory();
}

// The waits keep the queue from filling up, and are not timed.
void launch(benchmark::State &state) {
  constexpr int Depth = 12, LaunchesPerWait = 200;
  int *value = nullptr;
  EXPECT_OK(hipMalloc(&value, sizeof *value));
  while (state.KeepRunningBatch(LaunchesPerWait)) {
    for (int i = 0; i < LaunchesPerWait; ++i)
      launchFromDepth(Depth, value);
    state.PauseTiming();
    EXPECT_OK(hipDeviceSynchronize());
    state.ResumeTiming();
  }
  EXPECT_OK(hipFree(value));
}

BENCHMARK(launch)->UseRealTime();
BENCHMARK(launchAndCopy)->UseRealTime();

} // namespace

BENCHMARK_MAIN();
