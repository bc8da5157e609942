// Device variables, and kernels on pool, managed and graph memory.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// RUN: %hip_asan %s -o %t %link_hip
// RUN: %hip_any_gpu %s -o %t.plain %link_hip
// DEFINE: %{any_gpu} = %run(xnack=0,small_bar=1) %t.plain

#include <hip/hip_runtime.h>

#include "Inputs/hip_test.h"

__device__ char table[40];

__global__ void store(char *block, long index) { block[index] = 42; }

__global__ void awaitFlag(const volatile char *flag) {
  while (!*flag)
    __builtin_amdgcn_s_sleep(1);
}

static hipStream_t stream;

static void runStore(char *block, long index) {
  store<<<1, 1, 0, stream>>>(block, index);
}

// Keeps the stream busy until the byte is set.
static volatile char *holdStream() {
  char *flag = pinnedBytes(1);
  *flag = 0;
  awaitFlag<<<1, 1, 0, stream>>>(flag);
  return flag;
}

// RUN: %recover %run %t symbols
// RUN: %recover %{any_gpu} symbols
// Without a quarantine, a pool reuses its block at once.
// DEFINE: %{reuse} = %env_asan_opts=device_quarantine_size_mb=0
// RUN: %{reuse} %run %t in-order
// RUN: %{reuse} %{any_gpu} in-order
static void symbols() {
  const void *symbol = HIP_SYMBOL(table);
  char host[64] = {7};
  constexpr size_t Start = 0, Half = 20;
  for (const std::string form : {"", "Async", "_spt", "Async_spt"}) {
    const std::string to = "hipMemcpyToSymbol" + form;
    const std::string from = "hipMemcpyFromSymbol" + form;
    // HIP 5.2 lacks this form.
    if (form == "Async_spt" && !isHip6())
      continue;
    const auto write = [&](size_t size, size_t offset) {
      return callHip(to.c_str(), symbol, host, size, offset,
                     hipMemcpyHostToDevice, stream);
    };
    const auto read = [&](char *into, size_t size, size_t offset) {
      return callHip(from.c_str(), into, symbol, size, offset,
                     hipMemcpyDeviceToHost, stream);
    };
    EXPECT_OK(write(40, Start));
    EXPECT_OK(read(host + 40, Half, Start));
    EXPECT_OK(hipDeviceSynchronize());
    EXPECT_EQ(host[40], 7);
    EXPECT_REFUSED(write(Half + 1, Half), "global-buffer-overflow",
                   "WRITE of size 21", " in " + to + " ",
                   "0 bytes after global variable 'table'", "of size 40");
    EXPECT_REFUSED(read(host, 1, 48), "READ of size 1", "8 bytes after");
    char *small = new char[Half];
    EXPECT_REFUSED(read(small, Half + 1, Start), "heap-buffer-overflow");
    delete[] small;
  }

  hipGraph_t graph = nullptr;
  hipGraphNode_t node = nullptr;
  char *block = deviceBytes(40);
  EXPECT_OK(hipGraphCreate(&graph, 0));
  EXPECT_REFUSED(hipGraphAddMemcpyNodeFromSymbol(&node, graph, nullptr, 0, host,
                                                 symbol, 41, 0,
                                                 hipMemcpyDeviceToHost),
                 "global-buffer-overflow");
  EXPECT_OK(hipGraphAddMemcpyNodeToSymbol(
      &node, graph, nullptr, 0, symbol, block, 40, 0, hipMemcpyDeviceToDevice));
  // HIP 5.2 refuses to change such nodes.
  const bool canChange = isHip6();
  constexpr auto OnDevice = hipMemcpyDeviceToDevice;
  if (canChange)
    EXPECT_OK(hipGraphMemcpyNodeSetParamsToSymbol(node, symbol, block, 20, 20,
                                                  OnDevice));
  hipGraphNode_t back = nullptr;
  char *other = deviceBytes(40);
  EXPECT_OK(hipGraphAddMemcpyNodeFromSymbol(&back, graph, &node, 1, other,
                                            symbol, 40, 0, OnDevice));
  if (canChange)
    EXPECT_OK(hipGraphMemcpyNodeSetParamsFromSymbol(back, other, symbol, 20, 20,
                                                    OnDevice));
  hipGraphExec_t exec = instantiate(graph);
  if (canChange)
    EXPECT_OK(hipGraphExecMemcpyNodeSetParamsToSymbol(exec, node, symbol, block,
                                                      40, 0, OnDevice));
  if (canChange)
    EXPECT_OK(hipGraphExecMemcpyNodeSetParamsFromSymbol(
        exec, back, other, symbol, 40, 0, OnDevice));
  launch(exec, stream);
  EXPECT_OK(hipFree(block));
  EXPECT_REFUSED(hipGraphLaunch(exec, stream), "heap-use-after-free", "READ");
}

// Each kernel runs long after the calls that free and reuse its block.
static void inOrder() {
  char *seen = pinnedBytes(1);
  char *block = poolBytes(1000, stream);
  volatile char *flag = holdStream();
  runStore(block, 999);
  EXPECT_OK(hipMemcpyAsync(seen, block + 999, 1, hipMemcpyDefault, stream));
  EXPECT_OK(hipFreeAsync(block, stream));
  EXPECT_EQ(poolBytes(900, stream), block);
  runStore(block, 899);
  *flag = 1;
  EXPECT_OK(hipFreeAsync(block, stream));
  EXPECT_OK(hipStreamSynchronize(stream));
  EXPECT_EQ(*seen, 42);

  char *managed = managedBytes(100);
  runStore(managed, 99);
  EXPECT_OK(hipFree(managed));
}

// A free that a capture allows must still wait before the block loses its
// redzones.
// RUN: %if rocm-7 %{ not %run %t free-in-capture 2>&1 | FileCheck %s --check-prefix=OVERFLOW -DBY=hipMallocManaged %}
static void freeInCapture() {
  __asan_set_error_report_callback(nullptr);
  char *block = managedBytes(900);
  volatile char *flag = holdStream();
  runStore(block, 900);
  capture(newStream(), [&] {
    hipStreamCaptureMode mode = hipStreamCaptureModeRelaxed;
    EXPECT_OK(hipThreadExchangeStreamCaptureMode(&mode));
    std::thread opener([&] {
      usleep(100000);
      *flag = 1;
    });
    EXPECT_OK(hipFree(block));
    opener.join();
  });
}

// A kernel that only a graph launches is not checked either, and that is said.
// RUN: %{any_gpu} nodes 2>&1 | FileCheck %s --check-prefix=NODES
static void nodes() {
  char *block = pinnedBytes(2);
  long index = 0;
  void *arguments[] = {&block, &index};
  hipKernelNodeParams kernel{{1}, nullptr,   reinterpret_cast<void *>(store),
                             {1}, arguments, 0};
  const hipHostNodeParams host{
      [](void *byte) { *static_cast<char *>(byte) = 1; }, block};
  hipGraph_t graph = nullptr;
  hipGraphNode_t node = nullptr, hostNode = nullptr;
  EXPECT_OK(hipGraphCreate(&graph, 0));
  EXPECT_OK(hipGraphAddKernelNode(&node, graph, nullptr, 0, &kernel));
  EXPECT_OK(hipGraphKernelNodeSetParams(node, &kernel));
  EXPECT_OK(hipGraphAddHostNode(&hostNode, graph, &node, 1, &host));
  hipGraphExec_t exec = instantiate(graph);
  index = 1;
  EXPECT_OK(hipGraphExecKernelNodeSetParams(exec, node, &kernel));
  launch(exec, stream);
  EXPECT_EQ(block[1], 42);
}
// NODES: WARNING: AddressSanitizer: kernel 'store(char*, long)' is not checked

// The remaining bugs are found by the kernel's checks, or else by a canary.

// RUN: not %run %t after-free 2>&1 | FileCheck %s --check-prefix=FREED
static void afterFree() {
  char *block = poolBytes(1000, stream);
  volatile char *flag = holdStream();
  EXPECT_OK(hipFreeAsync(block, stream));
  runStore(block, 3);
  *flag = 1;
}

// RUN: not %{any_gpu} cached 2>&1 | FileCheck %s --check-prefix=FREED
static void cached() {
  keepPoolMemory();
  char *block = poolBytes(1000, stream);
  EXPECT_OK(hipFreeAsync(block, stream));
  EXPECT_OK(hipStreamSynchronize(stream));
  runStore(block, 3);
}
// FREED: ERROR: AddressSanitizer: heap-use-after-free
// FREED: is located 3 bytes inside of 1000-byte region
// FREED-NEXT: freed by thread T0 here:
// FREED-NEXT: #0 {{.*}} in hipFreeAsync

// RUN: %{reuse} not %run %t reused 2>&1 | FileCheck %s --check-prefix=OVERFLOW -DBY=hipMallocAsync
// RUN: %{reuse} not %{any_gpu} reused 2>&1 | FileCheck %s --check-prefix=OVERFLOW -DBY=hipMallocAsync
static void reused() {
  keepPoolMemory();
  char *block = poolBytes(1000, stream);
  EXPECT_OK(hipFreeAsync(block, stream));
  EXPECT_OK(hipStreamSynchronize(stream));
  EXPECT_EQ(poolBytes(900, stream), block);
  runStore(block, 900);
}

// RUN: not %run %t managed 2>&1 | FileCheck %s --check-prefix=OVERFLOW -DBY=hipMallocManaged
// RUN: not %{any_gpu} managed 2>&1 | FileCheck %s --check-prefix=OVERFLOW -DBY=hipMallocManaged
static void managed() {
  char *block = managedBytes(900);
  runStore(block, 900);
  EXPECT_OK(hipFree(block));
}

// RUN: %if !rocm-5.2 %{ not %run %t graph 2>&1 | FileCheck %s --check-prefix=OVERFLOW -DBY=hipMallocAsync %}
static void graph() {
  launch(instantiate(capture(stream,
                             [] {
                               char *block = poolBytes(900, stream);
                               runStore(block, 900);
                               EXPECT_OK(hipFreeAsync(block, stream));
                             })),
         stream);
}
// OVERFLOW: ERROR: AddressSanitizer: heap-buffer-overflow
// OVERFLOW: is located 0 bytes after 900-byte region
// OVERFLOW: allocated by thread T0 here:
// OVERFLOW-NEXT: #0 {{.*}} in [[BY]]

// RUN: not %run %t managed-freed 2>&1 | FileCheck %s --check-prefix=MANAGED
// RUN: sh -c '%{any_gpu} managed-freed; test $? != 0' 2>&1 | FileCheck %s --check-prefix=MANAGED
static void managedFreed() {
  char *block = managedBytes(100);
  EXPECT_OK(hipFree(block));
  runStore(block, 0);
}
// MANAGED: ERROR: AddressSanitizer: heap-use-after-free
// MANAGED: is located 0 bytes inside of 100-byte region
// MANAGED-NEXT: freed by thread T0 here:
// MANAGED-NEXT: #0 {{.*}} in hipFree

int main(int, char **argv) {
  stream = newStream();
  runHipModes(argv, {{"symbols", symbols},
                     {"in-order", inOrder},
                     {"free-in-capture", freeInCapture},
                     {"nodes", nodes},
                     {"after-free", afterFree},
                     {"cached", cached},
                     {"reused", reused},
                     {"managed", managed},
                     {"graph", graph},
                     {"managed-freed", managedFreed}});
  EXPECT_OK(hipDeviceSynchronize());
}
