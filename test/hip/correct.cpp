// A correct program prints nothing and exits with 0, with both leak checks on
// and no suppression. copies.cpp and graphs.cpp make the other calls.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// DEFINE: %{leaks} = %env_asan_opts=detect_leaks=1:detect_device_leaks=1
// RUN: %cxx_asan %s -o %t %link_hip
// RUN: %{leaks} %run(gpus=2) %t 2>&1 | count 0
// RUN: %cxx_asan_shared %s -o %t.shared %link_hip
// RUN: %{leaks} %run(small_bar=1) %t.shared 2>&1 | count 0
// RUN: %cxx %s -o %t.plain %link_hip
// RUN: %{leaks} %run(xnack=0,small_bar=1) %t.plain 2>&1 | count 0
// RUN: %run_bare %t.plain

#include "Inputs/hip_test.h"

#include <vector>

static void useAndFree(char *block, size_t size, const char *free) {
  EXPECT_OK(hipMemset(block, 6, size));
  EXPECT_EQ(firstByte(block + size - 1), 6);
  EXPECT_OK(callHip(free, block));
}

static void allocators() {
  char *block = nullptr;
  size_t pitch = 0;
  EXPECT_OK(hipExtMallocWithFlags(out(block), 100, hipDeviceMallocDefault));
  useAndFree(block, 100, "hipFree");
  EXPECT_OK(hipMallocPitch(out(block), &pitch, 100, 3));
  useAndFree(block, 3 * pitch, "hipFree");
  EXPECT_OK(hipMemAllocPitch(out(block), &pitch, 100, 3, 4));
  useAndFree(block, 3 * pitch, "hipFree");
  hipPitchedPtr volume{};
  EXPECT_OK(hipMalloc3D(&volume, {100, 3, 2}));
  useAndFree(static_cast<char *>(volume.ptr), 6 * volume.pitch, "hipFree");
  for (const char *name :
       {"hipHostMalloc", "hipHostAlloc", "hipMallocHost", "hipMemAllocHost"}) {
    EXPECT_OK(callHip(name, &block, size_t{100}, 0));
    useAndFree(block, 100, "hipFreeHost");
  }
  useAndFree(pinnedBytes(100), 100, "hipFree");
  useAndFree(managedBytes(100), 100, "hipFree");

  // HIP takes this one from a signal, not from a pool.
  EXPECT_OK(hipExtMallocWithFlags(out(block), 8, hipMallocSignalMemory));
  EXPECT_OK(hipFree(block));
  EXPECT_EQ(deviceBytes(0), nullptr);
  EXPECT_OK(hipFree(nullptr));
  EXPECT_OK(hipMemcpy(nullptr, nullptr, 0, hipMemcpyDefault));
}

static void arrays() {
  const hipChannelFormatDesc format{8, 0, 0, 0, hipChannelFormatKindUnsigned};
  hipArray_t array = nullptr;
  EXPECT_OK(hipMallocArray(&array, &format, 16, 16, 0));
  EXPECT_OK(hipFreeArray(array));
  EXPECT_OK(hipMalloc3DArray(&array, &format, {16, 4, 4}, 0));
  EXPECT_OK(hipFreeArray(array));
  const HIP_ARRAY_DESCRIPTOR flat{16, 16, HIP_AD_FORMAT_UNSIGNED_INT8, 1};
  EXPECT_OK(hipArrayCreate(&array, &flat));
  EXPECT_OK(hipArrayDestroy(array));
  const HIP_ARRAY3D_DESCRIPTOR deep{16, 4, 4, HIP_AD_FORMAT_UNSIGNED_INT8,
                                    1,  0};
  EXPECT_OK(hipArray3DCreate(&array, &deep));
  EXPECT_OK(hipArrayDestroy(array));
}

static void ownPool() {
  hipStream_t stream = newStream();
  hipMemPoolProps properties{};
  properties.allocType = hipMemAllocationTypePinned;
  properties.location = {hipMemLocationTypeDevice, 0};
  hipMemPool_t pool = nullptr;
  EXPECT_OK(hipMemPoolCreate(&pool, &properties));
  for (size_t size = 1000; size > 980; --size) {
    char *block = nullptr;
    EXPECT_OK(hipMallocFromPoolAsync(out(block), size, pool, stream));
    EXPECT_OK(hipMemsetAsync(block, 0, size, stream));
    EXPECT_OK(hipFreeAsync(block, stream));
  }
  EXPECT_OK(hipStreamSynchronize(stream));
  EXPECT_OK(hipMemPoolDestroy(pool));
  EXPECT_OK(hipStreamDestroy(stream));
}

// HIP locks whole pages for these, the host block's redzones included.
static void largeCopies() {
  constexpr size_t Size = 3000000;
  std::vector<char> from(Size, 7), to(Size);
  char *device = deviceBytes(Size);
  EXPECT_OK(hipMemcpy(device, from.data(), Size, hipMemcpyHostToDevice));
  EXPECT_OK(hipHostRegister(to.data(), Size, 0));
  EXPECT_OK(hipMemcpy(to.data(), device, Size, hipMemcpyDeviceToHost));
  EXPECT_OK(hipHostUnregister(to.data()));
  EXPECT(from == to);
  EXPECT_OK(hipFree(device));
}

static void peers() {
  int count = 0;
  EXPECT_OK(hipGetDeviceCount(&count));
  char *near = deviceBytes(100);
  EXPECT_OK(hipMemset(near, 2, 100));
  EXPECT_OK(hipDeviceSynchronize());
  EXPECT_OK(hipSetDevice(count - 1));
  char *far = deviceBytes(100);
  EXPECT_OK(hipMemcpyPeer(far, count - 1, near, 0, 100));
  EXPECT_EQ(firstByte(far + 99), 2);
  EXPECT_OK(hipSetDevice(0));
  EXPECT_OK(hipFree(far));
  EXPECT_OK(hipFree(near));
}

static void hostFunctions() {
  static std::atomic<int> runs;
  hipStream_t stream = newStream();
  const hipStreamCallback_t callback = [](hipStream_t, hipError_t, void *) {
    ++runs;
  };
  EXPECT_OK(hipStreamAddCallback(stream, callback, &runs, 0));
  // HIP 5.2 lacks the other calls.
  if (isHip6()) {
    EXPECT_OK(callHip("hipStreamAddCallback_spt", stream, callback, &runs, 0));
    for (const char *name : {"hipLaunchHostFunc", "hipLaunchHostFunc_spt"})
      EXPECT_OK(callHip(name, stream, +[](void *) { ++runs; }, &runs));
  }
  EXPECT_OK(hipStreamSynchronize(stream));
  EXPECT_EQ(runs, isHip6() ? 4 : 1);
}

// A free that passed the interceptors by would leave a leak in the registry.
static void procAddress() {
  hipError_t (*free)(void *) = nullptr;
  EXPECT_OK(callHip("hipGetProcAddress", "hipFree", &free, 600, uint64_t{0},
                    nullptr));
  EXPECT_OK(free(managedBytes(100)));
}

// A destructor may free.
static struct Global {
  char *block = nullptr;
  ~Global() { EXPECT_OK(hipFree(block)); }
} global;

int main() {
  allocators();
  arrays();
  ownPool();
  largeCopies();
  peers();
  hostFunctions();
  if (isHip6())
    procAddress();
  global.block = managedBytes(100);
  EXPECT_OK(hipGetLastError());
}
