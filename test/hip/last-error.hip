// The thread's last error is the same with the sanitizer as without it, whether
// or not an error of the program's is pending.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// RUN: %hip_any_gpu %s -o %t %link_hip
// RUN: %run_bare(gpus=2,xnack=0) %t > %t.expected
// RUN: %env_asan_opts=check_hip_calls=0:detect_device_leaks=1:device_canaries_after_kernel=1 \
// RUN:   %run(gpus=2,xnack=0) %t > %t.actual
// RUN: diff %t.expected %t.actual
// RUN: FileCheck %s < %t.actual
// CHECK: hipMalloc(&block, 100): 0, then 0
// CHECK: hipFree(block): 1, then 1

#include <hip/hip_runtime.h>

#include "Inputs/hip_test.h"

__device__ char table[8];
__global__ void nothing() {}

static bool errorIsPending;

template <typename Call> static void show(const char *text, Call call) {
  static_cast<void>(hipGetLastError());
  if (errorIsPending)
    EXPECT_EQ(hipSetDevice(99), hipErrorInvalidDevice);
  const hipError_t result = call();
  const hipError_t peeked = hipPeekAtLastError();
  std::printf("%s: %d, then %d\n", text, result, peeked);
}

#define SHOW(...) show(#__VA_ARGS__, [&] { return __VA_ARGS__; })

static void memory(hipStream_t stream) {
  char *block = nullptr, host[8] = {};
  constexpr size_t TooMuch = size_t{1} << 46;
  SHOW(hipMalloc(&block, 100));
  SHOW(hipFree(block));
  SHOW(hipFree(block));
  SHOW(hipMallocManaged(&block, 100));
  SHOW(hipFree(block));
  SHOW(hipMallocAsync(out(block), 100, stream));
  SHOW(hipFreeAsync(block, stream));
  SHOW(hipMallocAsync(out(block), TooMuch, stream));
  // HIP 5.2 and 6.3 return from this one without setting the last error.
  block = deviceBytes(100);
  SHOW(hipFreeAsync(block, stream));
#if HIP_VERSION_MAJOR >= 7
  // The sanitizer's padded request fails, and the program's own then succeeds.
  hipMemPoolProps properties{};
  properties.allocType = hipMemAllocationTypePinned;
  properties.location = {hipMemLocationTypeDevice,
                         hipGetStreamDeviceId(stream)};
  properties.maxSize = MiB;
  hipMemPool_t pool = nullptr;
  EXPECT_OK(hipMemPoolCreate(&pool, &properties));
  SHOW(hipMallocFromPoolAsync(out(block), MiB, pool, stream));
  SHOW(hipFreeAsync(block, stream));
#endif
  SHOW(hipMemcpyToSymbol(HIP_SYMBOL(table), host, sizeof host));
  SHOW(hipStreamSynchronize(stream));
}

static void kernels(hipStream_t stream) {
  void *stub = reinterpret_cast<void *>(nothing);
  SHOW(hipLaunchKernel(stub, 1, 1, nullptr, 0, stream));
  SHOW(hipLaunchKernel(stub, 1, 4096, nullptr, 0, stream));
#if HIP_VERSION_MAJOR >= 7
  hipFunction_t function = nullptr;
  EXPECT_OK(hipGetFuncBySymbol(&function, stub));
  SHOW(hipLaunchKernel(function, 1, 1, nullptr, 0, stream));
  SHOW(hipLaunchKernel(stub, 1, 4096, nullptr, 0, stream) ? hipExtGetLastError()
                                                          : hipSuccess);
  stub = function;
#endif
  hipGraph_t graph = nullptr, clone = nullptr;
  hipGraphNode_t node = nullptr;
  const hipKernelNodeParams kernel{{1}, nullptr, stub, {1}, nullptr, 0};
  EXPECT_OK(hipGraphCreate(&graph, 0));
  SHOW(hipGraphAddKernelNode(&node, graph, nullptr, 0, &kernel));
  SHOW(hipGraphClone(&clone, graph));
  SHOW(hipGraphDestroy(clone));
  SHOW(hipGraphDestroy(graph));
  SHOW(hipStreamSynchronize(stream));
}

// The sanitizer asks HIP about the symbol, which is none.
static void refusedNode() {
  hipGraph_t graph = nullptr;
  hipGraphNode_t node = nullptr;
  char host[8] = {};
  EXPECT_OK(hipGraphCreate(&graph, 0));
  SHOW(hipGraphAddMemcpyNodeToSymbol(&node, graph, nullptr, 0, host, host, 8, 0,
                                     hipMemcpyDefault));
  EXPECT_OK(hipGraphDestroy(graph));
}

static void makeCalls(int device) {
  EXPECT_OK(hipSetDevice(device));
  deviceBytes(100);
  managedBytes(100);
  SHOW(hipDeviceReset());
  hipStream_t stream = newStream();
  memory(stream);
  kernels(stream);
  refusedNode();
}

int main() {
  makeCalls(0);
  errorIsPending = true;
  std::thread(makeCalls, 1).join();
}
