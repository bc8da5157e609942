// The time of each family of calls while a population grows. Each mode takes
// the population's sizes, and prints lines of "size<TAB>work<TAB>seconds".
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include <hip/hip_runtime.h>

#include "../test/hip/Inputs/hip_test.h"
#include "stopwatch.h"

#include <hsa/hsa_ext_amd.h>
#include <sanitizer/amdgpu_asan_interface.h>

#include <algorithm>
#include <optional>
#include <random>
#include <sys/resource.h>
#include <vector>

extern "C" __global__ void nothing(char *) {}

namespace {

constexpr size_t Small = 64;
constexpr auto OnDevice = hipMemcpyDeviceToDevice;

size_t population;
hipStream_t stream;
char *source;

void print(const char *work, double seconds) {
  std::printf("%zu\t%s\t%g\n", population, work, seconds);
}

// The best of batches that are too short for most disturbances to hit them.
template <typename Call> void measure(const char *work, Call call) {
  constexpr double BatchSeconds = 0.001, AllSeconds = 0.05;
  constexpr int FewestBatches = 3;
  call();
  const int calls = std::clamp(BatchSeconds / secondsOf(call), 1.0, 1000.0);
  double best = INFINITY, spent = 0;
  for (int batch = 0; batch < FewestBatches || spent < AllSeconds; ++batch) {
    const double seconds = secondsOf([&] {
      for (int i = 0; i < calls; ++i)
        call();
    });
    best = std::min(best, seconds);
    spent += seconds;
  }
  print(work, best / calls);
}

#define MEASURE(work, ...) measure(work, [&] { EXPECT_OK(__VA_ARGS__); })

template <typename Step> void forEachSize(Step step) {
  while (*unreadArguments) {
    population = nextNumber();
    step();
  }
}

template <typename T, typename Make> void grow(std::vector<T> &all, Make make) {
  while (all.size() < population)
    all.push_back(make());
}

template <typename T> T &anyOf(std::vector<T> &all) {
  static std::minstd_rand random(1);
  return all[random() % all.size()];
}

hipError_t await() { return hipStreamSynchronize(stream); }

void measureStreamCalls(std::vector<char *> &blocks) {
  MEASURE("`hipMemcpyAsync` and a wait",
          hipMemcpyAsync(anyOf(blocks), source, Small, OnDevice, stream) ||
              await());
  measure("A launch and a wait", [&] {
    nothing<<<1, 1, 0, stream>>>(anyOf(blocks));
    EXPECT_OK(await());
  });
  MEASURE("`hipStreamQuery`", hipStreamQuery(stream));
}

void measureAllocations(std::vector<char *> &blocks) {
  measure("`hipFree` and `hipMalloc`", [&] {
    char *&block = anyOf(blocks);
    EXPECT_OK(hipFree(block));
    block = deviceBytes(Page);
  });
  MEASURE("`hipHostMalloc` and its free", hipHostFree(pinnedBytes(Page)));
  MEASURE("`hipMallocManaged` and its free", hipFree(managedBytes(Page)));
  std::vector<char> host(2 * Page);
  MEASURE("`hipHostRegister` and its end",
          hipHostRegister(host.data(), host.size(), 0) ||
              hipHostUnregister(host.data()));
}

void measureMappings(std::vector<char *> &blocks) {
  constexpr size_t Chunk = 2 * MiB;
  const hipMemAllocationProp properties = propertiesOfVram();
  hipMemGenericAllocationHandle_t handle{};
  const hipMemAccessDesc access{{hipMemLocationTypeDevice, 0},
                                hipMemAccessFlagsProtReadWrite};
  measure("Virtual memory, from reserving to freeing", [&] {
    void *range = nullptr;
    EXPECT_OK(hipMemAddressReserve(&range, Chunk, 0, nullptr, 0));
    EXPECT_OK(hipMemCreate(&handle, Chunk, &properties, 0));
    EXPECT_OK(hipMemMap(range, Chunk, 0, handle, 0));
    EXPECT_OK(hipMemSetAccess(range, Chunk, &access, 1));
    EXPECT_OK(hipMemUnmap(range, Chunk));
    EXPECT_OK(hipMemRelease(handle));
    EXPECT_OK(hipMemAddressFree(range, Chunk));
  });
  hipIpcMemHandle_t shared;
  MEASURE("`hipIpcGetMemHandle`", hipIpcGetMemHandle(&shared, blocks[0]));
}

void measureQueries(std::vector<char *> &blocks) {
  void *base = nullptr;
  size_t size = 0, total = 0;
  MEASURE("`hipMemGetAddressRange`",
          hipMemGetAddressRange(&base, &size, anyOf(blocks)));
  hsa_amd_pointer_info_t info{};
  info.size = sizeof info;
  MEASURE(
      "`hsa_amd_pointer_info`",
      hsa_amd_pointer_info(anyOf(blocks), &info, nullptr, nullptr, nullptr));
  MEASURE("`hipMemGetInfo`", hipMemGetInfo(&size, &total));
}

void measureOrdering() {
  hipEvent_t event = nullptr;
  EXPECT_OK(hipEventCreate(&event));
  MEASURE("`hipEventRecord` and a wait",
          hipEventRecord(event, stream) || hipEventSynchronize(event));
  MEASURE("`hipEventQuery`", hipEventQuery(event));
  MEASURE("`hipDeviceSynchronize`", hipDeviceSynchronize());
  MEASURE("A stream's creation and end", hipStreamDestroy(newStream()));
  EXPECT_OK(hipEventDestroy(event));
}

void liveBlocks() {
  // Fills the quarantine.
  for (int i = 0; i < 30000; ++i)
    EXPECT_OK(hipFree(deviceBytes(Page)));
  std::vector<char *> blocks;
  forEachSize([&] {
    grow(blocks, [] { return deviceBytes(Page); });
    measureQueries(blocks);
    measureStreamCalls(blocks);
    char host[Small];
    MEASURE("`hipMemcpy` to the host",
            hipMemcpy(host, anyOf(blocks), Small, hipMemcpyDeviceToHost));
    MEASURE("`hipMemsetAsync` and a wait",
            hipMemsetAsync(anyOf(blocks), 0, Small, stream) || await());
    MEASURE("`hsa_memory_copy`", hsa_memory_copy(host, anyOf(blocks), Small));
    measureOrdering();
    measure("A small graph, from capture to end", [&] {
      hipGraph_t graph = capture(stream, [&] {
        EXPECT_OK(hipMemsetAsync(anyOf(blocks), 0, Small, stream));
      });
      hipGraphExec_t exec = instantiate(graph);
      launch(exec, stream);
      EXPECT_OK(hipGraphExecDestroy(exec) || hipGraphDestroy(graph));
    });
    measureAllocations(blocks);
    measureMappings(blocks);
  });
}

void poolBlocks() {
  keepPoolMemory();
  hipMemPool_t pool = nullptr;
  EXPECT_OK(hipDeviceGetMemPool(&pool, 0));
  // Fills the quarantine.
  for (int i = 0; i < 30000; ++i)
    EXPECT_OK(hipFreeAsync(poolBytes(Page, stream), stream));
  std::vector<char *> blocks;
  forEachSize([&] {
    grow(blocks, [] { return poolBytes(Page, stream); });
    measure("`hipFreeAsync` and `hipMallocAsync`", [&] {
      char *&block = anyOf(blocks);
      EXPECT_OK(hipFreeAsync(block, stream));
      block = poolBytes(Page, stream);
    });
    MEASURE("`hipStreamSynchronize`", await());
    measure("`hipMemPoolGetAttribute`",
            [&] { attribute(pool, hipMemPoolAttrUsedMemCurrent); });
    MEASURE("`hipMemPoolTrimTo`", hipMemPoolTrimTo(pool, 0));
    size_t free = 0, total = 0;
    MEASURE("`hipMemGetInfo`", hipMemGetInfo(&free, &total));
    MEASURE("A pool's creation and end", hipMemPoolDestroy(newPool()));
  });
}

// Hands out the pieces of a slab one after the other.
class Slab {
public:
  Slab() { __amdgpu_asan_pool_add(next, Size); }

  char *allocate() {
    __amdgpu_asan_pool_alloc(next, Small);
    return (next += Small) - Small;
  }

private:
  static constexpr size_t Size = 256 * MiB;
  char *next = deviceBytes(Size);
};

void pieces() {
  Slab slab;
  std::vector<char *> live;
  forEachSize([&] {
    grow(live, [&] { return slab.allocate(); });
    measure("A piece's free and allocation", [&] {
      char *piece = anyOf(live);
      __amdgpu_asan_pool_free(piece);
      __amdgpu_asan_pool_alloc(piece, Small);
    });
    measureStreamCalls(live);
  });
}

// Holds a stream up, and with it those that share its hardware queue. A host
// function would hold up the waits for all other streams too.
class HeldStream {
public:
  HeldStream() {
    std::memset(flag, 0, sizeof(uint32_t));
    EXPECT_OK(hipStreamWaitValue32(handle, flag, 1, hipStreamWaitValueEq));
  }

  ~HeldStream() {
    *static_cast<volatile char *>(flag) = 1;
    EXPECT_OK(hipDeviceSynchronize());
    EXPECT_OK(hipStreamDestroy(handle) || hipHostFree(flag));
  }

  const hipStream_t handle = newStream();

private:
  char *flag = pinnedBytes(sizeof(uint32_t));
};

void queuedFrees() {
  Slab slab;
  std::vector<char *> blocks = {deviceBytes(Page)};
  forEachSize([&] {
    const HeldStream held;
    const auto queueFree = [&] {
      __amdgpu_asan_pool_free_async(slab.allocate(), held.handle);
    };
    for (size_t i = 0; i < population; ++i)
      queueFree();
    measureStreamCalls(blocks);
    // A few, since each adds to the population.
    constexpr int Batches = 10, Calls = 10;
    const auto measureFew = [](const char *work, auto call) {
      double best = INFINITY;
      for (int batch = 0; batch < Batches; ++batch)
        best = std::min(best, secondsOf([&] {
                          for (int i = 0; i < Calls; ++i)
                            call();
                        }));
      print(work, best / Calls);
    };
    measureFew("A piece's allocation and queued free", queueFree);
    measure("`hipMallocAsync` and `hipFreeAsync`",
            [] { EXPECT_OK(hipFreeAsync(poolBytes(Page, stream), stream)); });
  });
}

void busyStreams() {
  Slab slab;
  std::vector<hipStream_t> streams;
  hipEvent_t event = nullptr;
  EXPECT_OK(hipEventCreate(&event));
  forEachSize([&] {
    grow(streams, newStream);
    const HeldStream held;
    EXPECT_OK(hipEventRecord(event, held.handle));
    for (hipStream_t busy : streams) {
      EXPECT_OK(hipStreamWaitEvent(busy, event, 0));
      __amdgpu_asan_pool_free_async(slab.allocate(), busy);
    }
    MEASURE("`hipMemcpyAsync` of no bytes",
            hipMemcpyAsync(source, source + Small, 0, OnDevice, stream));
  });
}

void modules() {
  const char *path = nextArgument();
  hipFunction_t function = nullptr;
  const auto load = [&] {
    hipModule_t module = nullptr;
    EXPECT_OK(hipModuleLoad(&module, path));
    EXPECT_OK(hipModuleGetFunction(&function, module, "nothing"));
    return module;
  };
  std::vector<hipModule_t> loaded;
  forEachSize([&] {
    grow(loaded, load);
    measure("A module's load, launch and unload", [&] {
      hipModule_t module = load();
      void *arguments[] = {&source};
      EXPECT_OK(hipModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, stream,
                                      arguments, nullptr));
      EXPECT_OK(await() || hipModuleUnload(module));
    });
  });
}

// Copies, sets and kernels in turns, each behind the one before.
struct Chain {
  Chain() {
    kernel.func = reinterpret_cast<void *>(nothing);
    kernel.gridDim = kernel.blockDim = 1;
    kernel.kernelParams = arguments;
    EXPECT_OK(hipGraphCreate(&graph, 0));
    for (size_t i = 0; i < population; ++i)
      add(i % 3);
  }

  void add(int kind) {
    hipGraphNode_t before = last;
    const size_t count = before ? 1 : 0;
    if (kind == 0)
      EXPECT_OK(hipGraphAddMemcpyNode1D(&last, graph, &before, count, target,
                                        source, Small, OnDevice));
    else if (kind == 1)
      EXPECT_OK(hipGraphAddMemsetNode(&last, graph, &before, count, &set));
    else
      EXPECT_OK(hipGraphAddKernelNode(&last, graph, &before, count, &kernel));
    (kind == 0 ? copies : kind == 1 ? sets : kernels).push_back(last);
  }

  char *target = source + Small;
  void *arguments[1] = {&target};
  hipMemsetParams set{target, 1, 1, 0, 0, Small};
  hipKernelNodeParams kernel{};
  hipGraph_t graph = nullptr;
  hipGraphNode_t last = nullptr;
  std::vector<hipGraphNode_t> copies, sets, kernels;
};

void measureNodeCalls(Chain &chain, hipGraphExec_t exec) {
  MEASURE("New parameters for a copy node",
          hipGraphMemcpyNodeSetParams1D(anyOf(chain.copies), chain.target,
                                        source, Small, OnDevice));
  MEASURE("New parameters for a set node",
          hipGraphMemsetNodeSetParams(anyOf(chain.sets), &chain.set));
  MEASURE("New parameters for a kernel node",
          hipGraphKernelNodeSetParams(anyOf(chain.kernels), &chain.kernel));
  MEASURE("The same for a copy in an executable graph",
          hipGraphExecMemcpyNodeSetParams1D(exec, anyOf(chain.copies),
                                            chain.target, source, Small,
                                            OnDevice));
  MEASURE("The same for a set in an executable graph",
          hipGraphExecMemsetNodeSetParams(exec, anyOf(chain.sets), &chain.set));
  MEASURE("The same for a kernel in an executable graph",
          hipGraphExecKernelNodeSetParams(exec, anyOf(chain.kernels),
                                          &chain.kernel));
  const auto enable = reinterpret_cast<hipError_t (*)(
      hipGraphExec_t, hipGraphNode_t, unsigned)>(
      dlsym(RTLD_DEFAULT, "hipGraphNodeSetEnabled"));
  MEASURE("`hipGraphNodeSetEnabled`", enable(exec, anyOf(chain.sets), 1));
}

template <typename Work> void measureForEachNode(const char *name, Work work) {
  print(name, secondsOf(work) / population);
}

// A line is printed for each repetition, and the best one counts.
void graphNodes() {
  // HIP recurses along the chain.
  rlimit stack{};
  EXPECT_OK(getrlimit(RLIMIT_STACK, &stack));
  stack.rlim_cur = 100 * MiB;
  EXPECT_OK(setrlimit(RLIMIT_STACK, &stack));
  forEachSize([] {
    for (int repetition = 0; repetition < 2; ++repetition) {
      std::optional<Chain> chain;
      hipGraphExec_t exec = nullptr;
      hipGraph_t clone = nullptr;
      measureForEachNode("Adding nodes, for each", [&] { chain.emplace(); });
      measureForEachNode("`hipGraphInstantiate`, for each node",
                         [&] { exec = instantiate(chain->graph); });
      measureNodeCalls(*chain, exec);
      measureForEachNode("`hipGraphClone`, for each node", [&] {
        EXPECT_OK(hipGraphClone(&clone, chain->graph));
      });
      measureForEachNode("`hipGraphExecUpdate`, for each node", [&] {
        hipGraphNode_t bad = nullptr;
        hipGraphExecUpdateResult result{};
        EXPECT_OK(hipGraphExecUpdate(exec, clone, &bad, &result));
      });
      measureForEachNode("Destroying all three, for each node", [&] {
        EXPECT_OK(hipGraphExecDestroy(exec) || hipGraphDestroy(clone) ||
                  hipGraphDestroy(chain->graph));
      });
    }
  });
}

} // namespace

int main(int, char **argv) {
  stream = newStream();
  source = deviceBytes(Page);
  // From the first checked kernel on, allocations keep the table of bounds.
  nothing<<<1, 1, 0, stream>>>(source);
  EXPECT_OK(await());
  return runModes(argv, {{"blocks", liveBlocks},
                         {"pool-blocks", poolBlocks},
                         {"pieces", pieces},
                         {"queued-frees", queuedFrees},
                         {"busy-streams", busyStreams},
                         {"modules", modules},
                         {"nodes", graphNodes}});
}
