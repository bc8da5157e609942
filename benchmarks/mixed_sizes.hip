// Frees a random one of the live blocks, and allocates one of a random size in
// its place. The argument is the largest size.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "test_program.h"

#include <benchmark/benchmark.h>
#include <hip/hip_runtime.h>

#include <algorithm>
#include <map>
#include <random>
#include <vector>

namespace {

__global__ void increment(int *value) { ++*value; }

struct Device {
  static hipError_t allocate(void **block, size_t size) {
    return hipMalloc(block, size);
  }
  static hipError_t release(void *block) { return hipFree(block); }
};

// A kernel runs between each allocation and the next free.
struct Launching : Device {
  static hipError_t allocate(void **block, size_t size) {
    const hipError_t error = hipMalloc(block, size + sizeof(int));
    increment<<<1, 1>>>(static_cast<int *>(*block));
    return error;
  }
};

struct Pinned {
  static hipError_t allocate(void **block, size_t size) {
    return hipHostMalloc(block, size, 0);
  }
  static hipError_t release(void *block) { return hipHostFree(block); }
};

struct Pooled {
  static hipStream_t stream() {
    static hipStream_t made = nullptr;
    if (!made)
      EXPECT_OK(hipStreamCreate(&made));
    return made;
  }
  static hipError_t allocate(void **block, size_t size) {
    return hipMallocAsync(block, size, stream());
  }
  static hipError_t release(void *block) {
    return hipFreeAsync(block, stream());
  }
};

// The loop that pools are made for: the host never waits for its kernels.
struct PooledLaunching : Pooled {
  static hipError_t allocate(void **block, size_t size) {
    const hipError_t error = Pooled::allocate(block, size + sizeof(int));
    increment<<<1, 1, 0, stream()>>>(static_cast<int *>(*block));
    return error;
  }
};

template <typename Memory> class LiveBlocks {
public:
  // Enough frees follow to fill the quarantine twice.
  explicit LiveBlocks(size_t largest)
      : largest(largest), blocks(std::min<size_t>(1000, 2048 * MiB / largest)) {
    for (void *&block : blocks)
      allocate(block);
    for (size_t step = 0; step < std::max<size_t>(1024 * MiB / largest, 500);
         ++step)
      replaceOne();
  }

  void replaceOne() {
    void *&block = blocks[random() % blocks.size()];
    EXPECT_OK(Memory::release(block));
    allocate(block);
  }

private:
  void allocate(void *&block) {
    EXPECT_OK(Memory::allocate(&block, 1 + random() % largest));
  }

  const size_t largest;
  std::vector<void *> blocks;
  std::minstd_rand random{1};
};

// Loads the kernel. If that has bounds checks, their table is kept from now on.
void launchOnce() {
  int *value = nullptr;
  EXPECT_OK(hipMalloc(&value, sizeof *value));
  increment<<<1, 1>>>(value);
  EXPECT_OK(hipFree(value));
}

template <typename Memory> void replace(benchmark::State &state) {
  static std::map<size_t, LiveBlocks<Memory>> populations;
  if (populations.empty())
    launchOnce();
  auto &live =
      populations.try_emplace(state.range(0), state.range(0)).first->second;
  for ([[maybe_unused]] auto step : state)
    live.replaceOne();
}

void sizes(benchmark::internal::Benchmark *work) {
  work->Arg(64 * KiB)->Arg(64 * MiB)->UseRealTime();
}

BENCHMARK(replace<Device>)->Name("device")->Apply(sizes);
BENCHMARK(replace<Launching>)->Name("launching")->Apply(sizes);
BENCHMARK(replace<Pinned>)->Name("pinned")->Apply(sizes);
BENCHMARK(replace<Pooled>)->Name("pooled")->Apply(sizes);
BENCHMARK(replace<PooledLaunching>)->Name("pooled-launching")->Apply(sizes);

} // namespace

BENCHMARK_MAIN();
