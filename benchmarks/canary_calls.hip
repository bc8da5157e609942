// The time of HIP's allocations and frees, in a program that has canaries.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "test_program.h"

#include <benchmark/benchmark.h>
#include <hip/hip_runtime.h>

#include <random>

namespace {

__global__ void touch(char *data) { *data = 1; }

enum class Memory : bool { Device, Pinned };

// Replaces one block after another. The argument is the largest size.
void replace(benchmark::State &state, Memory memory, bool launches) {
  std::minstd_rand generator; // NOLINT(cert-msc*)
  const auto allocate = [&](char *&block) {
    const size_t size = 1 + generator() % state.range(0);
    EXPECT_OK(memory == Memory::Pinned ? hipHostMalloc(&block, size)
                                       : hipMalloc(&block, size));
  };
  char *blocks[16];
  for (char *&block : blocks)
    allocate(block);
  for ([[maybe_unused]] auto step : state) {
    char *&block = blocks[generator() % std::size(blocks)];
    EXPECT_OK(hipFree(block));
    allocate(block);
    if (launches)
      touch<<<1, 1>>>(block);
  }
  for (char *block : blocks)
    EXPECT_OK(hipFree(block));
}

void bothSizes(benchmark::internal::Benchmark *work) {
  work->Arg(64 * KiB)->Arg(64 * MiB)->UseRealTime();
}

BENCHMARK_CAPTURE(replace, device, Memory::Device, false)->Apply(bothSizes);
BENCHMARK_CAPTURE(replace, pinned, Memory::Pinned, false)->Apply(bothSizes);
BENCHMARK_CAPTURE(replace, launching, Memory::Device, true)->Apply(bothSizes);

} // namespace

BENCHMARK_MAIN();
