// A program that uses HIP's pools without waiting is spared much of the work
// for each block, and its mistakes are still found.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// RUN: %hip_asan -O2 %s -o %t %link_hip
// DEFINE: %{small} = %env_asan_opts=halt_on_error=0:suppress_equal_pcs=0:device_quarantine_size_mb=4
// RUN: %{small} %run %t late kernel-first
// RUN: %{small} %run(gpus=2) %t churn
// RUN: %recover %run %t in-struct in-memory narrowed
// RUN: %if !rocm-5.2 %{ %recover %run %t in-buffer %}

// RUN: %run(stats=1) %t unhindered 2>&1 | FileCheck %s
// CHECK: dispatches={{10[0-9]}} {{.*}}

// RUN: %hip_asan --checks=shadow -fsanitize-recover=address -O1 %s -o %t.shadow %link_hip
// RUN: %{small} %run %t.shadow kernel-first kernel-first

#include "Inputs/busy_stream.h"
#include "on_threads.h"

#include <csignal>
#include <map>
#include <random>

namespace {

constexpr size_t Large = 2 * MiB, Smaller = Large - 8 * KiB;
hipStream_t stream;

struct View {
  int size;
  char *bytes;
};

__global__ void store(char *block, size_t index) { block[index] = 1; }

__global__ void storeInView(View view) { view.bytes[view.size - 1] = 1; }

__global__ void storeThrough(char **block) { **block = 1; }

void wait() { EXPECT_OK(hipStreamSynchronize(stream)); }

// A block of Smaller bytes that has had Large bytes, and whose earlier frees
// have all taken effect. The program has not waited for it.
char *reusedWithoutWait() {
  const auto churn = [](size_t size) {
    for (int round = 0; round < 60; ++round)
      EXPECT_OK(hipFreeAsync(poolBytes(size, stream), stream));
  };
  keepPoolMemory();
  churn(MiB / 2);
  churn(Large);
  wait();
  churn(MiB / 2);
  return poolBytes(Smaller, stream);
}

// After `tell`, the host may know that the stream has reached the allocation.
template <typename Tell> void expectPoisonAfter(Tell tell) {
  char *block = reusedWithoutWait();
  EXPECT(!isPoisoned(block, Large));
  tell();
  EXPECT(!isPoisoned(block, Smaller) && isPoisoned(block + Smaller));
}

void late() {
  char *block = reusedWithoutWait();
  EXPECT_OK(hipMemsetAsync(block, 0, 1, stream));
  EXPECT(!isPoisoned(block, Large));
  EXPECT_REFUSED(hipMemsetAsync(block, 0, Smaller + 1, stream),
                 "heap-buffer-overflow");
  EXPECT_REFUSED(hipMemsetAsync(block + Smaller + 64, 0, 1, stream),
                 "heap-buffer-overflow", "64 bytes after");

  char byte = 0, *device = deviceBytes(1);
  hipStream_t spare = newStream();
  hipGraphExec_t graph = instantiate(
      capture(spare, [&] { store<<<1, 1, 0, spare>>>(device, 0); }));
  expectPoisonAfter([&] { firstByte(device); });
  expectPoisonAfter([&] {
    EXPECT_OK(hipMemcpyAsync(&byte, device, 1, hipMemcpyDeviceToHost, stream));
  });
  expectPoisonAfter([] {
    EXPECT_OK(hipStreamAddCallback(
        stream, [](hipStream_t, hipError_t, void *) {}, nullptr, 0));
  });
  expectPoisonAfter([&] { EXPECT_OK(hipGraphLaunch(graph, stream)); });
  // HIP 5.2 hangs in this call if a pool has an unused block.
  if (isHip6())
    expectPoisonAfter([&] { EXPECT_OK(hipStreamDestroy(spare)); });

  block = reusedWithoutWait();
  EXPECT_OK(hipFreeAsync(block, stream));
  wait();
  EXPECT(isPoisoned(block) && isPoisoned(block + Smaller - 1));
}

// The kernel runs before any wait. Its first launch also loads it.
void kernelFirst() {
  char *block = reusedWithoutWait();
  expectReport({"heap-buffer-overflow on amdgpu", "0 bytes after"}, [&] {
    static int calls;
    if (calls++)
      storeInView<<<1, 1, 0, stream>>>({Smaller + 1, block});
    else
      store<<<1, 1, 0, stream>>>(block, Smaller);
    for (int patience = 60000; reportsDue && patience; --patience)
      usleep(1000);
    EXPECT(!reportsDue);
    wait();
  });
}

// No poison outlives its block's use, and a wait brings all that is due.
void churnOn(int device) {
  EXPECT_OK(hipSetDevice(device));
  hipStream_t own = newStream();
  std::minstd_rand random(device + 1); // NOLINT(cert-msc*)
  std::map<char *, size_t> live;
  for (int round = 1; round <= 600; ++round) {
    const size_t size = MiB - random() % (64 * KiB);
    char *block = poolBytes(size, own);
    EXPECT(!isPoisoned(block, size));
    live[block] = size;
    store<<<1, 1, 0, own>>>(block, size - 1);
    if (random() % 8 == 0)
      __asan_poison_memory_region(block, 64);
    if (round % 150 == 0) {
      EXPECT_OK(hipStreamSynchronize(own));
      for (const auto [each, bytes] : live)
        EXPECT(isPoisoned(each + bytes) && !isPoisoned(each + bytes - 1));
    }
    if (live.size() > 4) {
      const auto gone = std::next(live.begin(), random() % live.size());
      EXPECT_OK(hipFreeAsync(gone->first, own));
      live.erase(gone);
    }
  }
}

void churn() {
  static char *scratch = deviceBytes(64);
  std::signal(SIGALRM, [](int) { __asan_poison_memory_region(scratch, 64); });
  ualarm(500, 500);
  onThreads(2, churnOn);
  ualarm(0, 0);
}

// `use` queues a kernel behind a free that the stream has yet to reach.
template <typename Use> void expectBehindFree(const char *kind, Use use) {
  char *old = poolBytes(4 * KiB, stream);
  BusyStream busy(stream);
  EXPECT_OK(hipFreeAsync(old, stream));
  use(old);
  expectReport({kind}, [&] { busy.finish(); });
}

void inStruct() {
  expectBehindFree("heap-use-after-free on amdgpu", [](char *old) {
    storeInView<<<1, 1, 0, stream>>>({1, old});
  });
}

void inMemory() {
  auto **slot = reinterpret_cast<char **>(pinnedBytes(sizeof(char *)));
  expectBehindFree("heap-use-after-free on amdgpu", [&](char *old) {
    *slot = old;
    storeThrough<<<1, 1, 0, stream>>>(slot);
  });
}

// HIP 6 does not mind a wrong size.
void inBuffer() {
  hipFunction_t kernel = nullptr;
  EXPECT_OK(callHip("hipGetFuncBySymbol", &kernel, store));
  expectBehindFree("heap-use-after-free on amdgpu", [&](char *old) {
    struct {
      char *block;
      size_t index;
    } arguments = {old, 1};
    size_t size = isHip7() ? sizeof arguments : 0;
    void *extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, &arguments,
                     HIP_LAUNCH_PARAM_BUFFER_SIZE, &size, HIP_LAUNCH_PARAM_END};
    EXPECT_OK(hipModuleLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, stream,
                                    nullptr, extra));
  });
}

void narrowed() {
  useLimitedPool();
  expectBehindFree("heap-buffer-overflow on amdgpu", [](char *old) {
    EXPECT(poolBytes(4000, stream) == old);
    store<<<1, 1, 0, stream>>>(old, 4000);
  });
}

// Each gate would be a dispatch of its own.
void unhindered() {
  BusyStream busy(stream);
  for (int round = 0; round < 50; ++round) {
    char *block = poolBytes(256, stream);
    store<<<1, 1, 0, stream>>>(block, 0);
    storeInView<<<1, 1, 0, stream>>>({256, block});
    EXPECT_OK(hipFreeAsync(block, stream));
    if (round == 10)
      busy.letGo();
  }
  wait();
}

} // namespace

int main(int, char **argv) {
  stream = newStream();
  return runHipModes(argv, {{"late", late},
                            {"kernel-first", kernelFirst},
                            {"churn", churn},
                            {"in-struct", inStruct},
                            {"in-memory", inMemory},
                            {"narrowed", narrowed},
                            {"in-buffer", inBuffer},
                            {"unhindered", unhindered}});
}
