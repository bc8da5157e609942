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

void mallocAndFree(benchmark::State &state) {
  for ([[maybe_unused]] auto step : state) {
    void *block = nullptr;
    EXPECT_OK(hipMalloc(&block, state.range(0)));
    EXPECT_OK(hipFree(block));
  }
}

BENCHMARK(launchAndCopy)->UseRealTime();
BENCHMARK(mallocAndFree)->Arg(Page)->Arg(16 * MiB)->UseRealTime();

} // namespace

BENCHMARK_MAIN();
