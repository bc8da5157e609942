// The time of single calls while many device blocks are live.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "blocks.h"

namespace {

void makeLive(const benchmark::State &state) { liveBlocks(state.range(0)); }

void pair(benchmark::State &state) {
  const size_t share = state.range(0) / state.threads();
  char **blocks = liveBlocks(state.range(0)) + share * state.thread_index();
  std::minstd_rand random(2 + state.thread_index());
  for ([[maybe_unused]] auto step : state)
    replaceOne(blocks, share, random);
}

void query(benchmark::State &state) {
  char **blocks = liveBlocks(state.range(0));
  std::minstd_rand random(2);
  for ([[maybe_unused]] auto step : state)
    benchmark::DoNotOptimize(
        pointerInfo(blocks[random() % state.range(0)] + 100));
}

// The same without the interceptor: what ROCr takes in a process under ASan.
void bareQuery(benchmark::State &state) {
  const auto ask = reinterpret_cast<decltype(&hsa_amd_pointer_info)>(
      realFunction("hsa_amd_pointer_info"));
  char **blocks = liveBlocks(state.range(0));
  std::minstd_rand random(2);
  for ([[maybe_unused]] auto step : state) {
    hsa_amd_pointer_info_t info{};
    info.size = sizeof(info);
    EXPECT_OK(ask(blocks[random() % state.range(0)] + 100, &info, nullptr,
                  nullptr, nullptr));
  }
}

void hostPair(benchmark::State &state) {
  const auto mallocAndFree = [size = state.range(1)] {
    void *block = malloc(size);
    benchmark::DoNotOptimize(block);
    free(block);
  };
  // Until the host's quarantine is full, each block is fresh memory.
  static int64_t warmSize;
  for (int64_t bytes = 0; warmSize != state.range(1) && bytes < 600 << 20;
       bytes += state.range(1))
    mallocAndFree();
  warmSize = state.range(1);
  for ([[maybe_unused]] auto step : state)
    mallocAndFree();
}

// Without a signal the runtime refuses the copy, after our check of its range.
void rangeCheck(benchmark::State &state) {
  const size_t size = state.range(0);
  char *from = allocate(hsa().vram, size), *to = allocate(hsa().vram, size);
  for ([[maybe_unused]] auto step : state)
    EXPECT_EQ(hsa_amd_memory_async_copy(to, hsa().gpu, from, hsa().gpu, size, 0,
                                        nullptr, {}),
              HSA_STATUS_ERROR_INVALID_ARGUMENT);
  release(from);
  release(to);
}

BENCHMARK(pair)->Arg(1000)->Arg(100000)->Setup(makeLive);
BENCHMARK(pair)
    ->Name("threads")
    ->Arg(1000)
    ->Arg(100000)
    ->Setup(makeLive)
    ->Threads(8)
    ->UseRealTime();
BENCHMARK(query)->Arg(1000)->Arg(100000)->Setup(makeLive);
BENCHMARK(bareQuery)->Arg(1000)->Setup(makeLive);
BENCHMARK(hostPair)->Args({100000, 64})->Args({100000, MiB})->Setup(makeLive);
BENCHMARK(rangeCheck)->Arg(MiB)->Arg(1024 * MiB);

} // namespace

BENCHMARK_MAIN();
