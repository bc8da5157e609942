// Canaries are planted late and compared in batches. No write is lost by that,
// and each is reported where it would be without.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// RUN: %hip_any_gpu %s -o %t %rocr_shim %link_hip %link_hsa
// RUN: echo interceptor_name:hsa_memory_copy > %t.supp
// DEFINE: %{options} = halt_on_error=0:symbolize=0:device_quarantine_size_mb=1:suppressions=%t.supp
// DEFINE: %{run} = %env_asan_opts=%{options} %run(xnack=0,small_bar=1,gpus=2) %t
// DEFINE: %{check} = FileCheck %s --implicit-check-not=ERROR --check-prefix

#include "Inputs/kernels.h"
#include "rocr_shim.h"

#include <atomic>
#include <sys/wait.h>
#include <thread>

static void say(const char *text) { std::fprintf(stderr, "%s\n", text); }

// RUN: %{run} among-many leaving-among-many running-kernel other-gpu other-stream \
// RUN:   freed-pinned late-copy 2>&1 | %{check}=ALL
// RUN: %{run} no-kernel among-many leaving-among-many running-kernel other-gpu other-stream \
// RUN:   freed-pinned late-copy 2>&1 | %{check}=ALL
static void noKernel() {
  shim::fail("hsa_executable_create_alt", 0, 2, HSA_STATUS_ERROR);
  for (const int device : {1, 0}) {
    EXPECT_OK(hipSetDevice(device));
    deviceInts(1);
  }
  EXPECT_EQ(shim::failedCallCount(), 2);
}

// An earlier free has seen the change already.
static void amongMany() {
  int *blocks[30];
  for (int *&block : blocks)
    block = deviceInts(1);
  storeAndWait(blocks[20], 1);
  for (int *block : blocks) {
    if (block == blocks[20])
      say("freeing the damaged block");
    EXPECT_OK(hipFree(block));
    if (block == blocks[20])
      say("it is freed");
  }
}
// ALL: freeing the damaged block
// ALL: ERROR: AddressSanitizer: heap-buffer-overflow
// ALL: found when the region was freed
// ALL: is located 0 bytes after 4-byte region
// ALL: it is freed

// None of these is filled before the launch.
static void leavingAmongMany() {
  int *blocks[30];
  for (int *&block : blocks) {
    block = deviceInts(2);
    EXPECT_OK(hipFree(block));
  }
  storeAndWait(blocks[20], 1);
  for (int i = 0; i < 100; i++)
    EXPECT_OK(hipFree(deviceInts(3)));
}
// ALL: ERROR: AddressSanitizer: heap-use-after-free
// ALL: found when the region left the quarantine
// ALL: is located 4 bytes inside of 8-byte region
// ALL: done: leaving-among-many

__global__ void storeWhenTold(int *const volatile *address) {
  while (!*address)
    __builtin_amdgcn_s_sleep(100);
  **address = 42;
}

// A kernel that runs from now until it is given an address to write to.
class WaitingKernel {
public:
  WaitingKernel() {
    EXPECT_OK(hipHostMalloc(&address_, sizeof(int *), hipHostMallocCoherent));
    *address_ = nullptr;
    EXPECT_OK(hipStreamCreateWithFlags(&stream_, hipStreamNonBlocking));
    storeWhenTold<<<1, 1, 0, stream_>>>(address_);
  }

  void storeTo(int *address) {
    *address_ = address;
    EXPECT_OK(hipStreamSynchronize(stream_));
  }

private:
  int *volatile *address_ = nullptr;
  hipStream_t stream_ = nullptr;
};

static void runningKernel() {
  WaitingKernel kernel;
  int *data = deviceInts(5);
  kernel.storeTo(data + 5);
  EXPECT_OK(hipFree(data));
}
// ALL: ERROR: AddressSanitizer: heap-buffer-overflow
// ALL: is located 0 bytes after 20-byte region
// ALL: No kernel was launched through HIP since the canary was last intact.
// ALL: done: running-kernel

static void emptyQuarantine() {
  for (int i = 0; i < 2; i++)
    EXPECT_OK(hipFree(deviceInts(150 * KiB)));
}

// The free waits for its own GPU only.
static void otherGpu() {
  EXPECT_OK(hipSetDevice(1));
  EXPECT_OK(hipDeviceEnablePeerAccess(0, 0));
  WaitingKernel kernel;
  EXPECT_OK(hipSetDevice(0));
  int *data = deviceInts(6);
  EXPECT_OK(hipFree(data));
  kernel.storeTo(data);
  emptyQuarantine();
}
// ALL: ERROR: AddressSanitizer: heap-use-after-free
// ALL: is located 0 bytes inside of 24-byte region
// ALL: done: other-gpu

// Another thread's wait for another stream says nothing of the kernel.
static void otherStream() {
  WaitingKernel kernel;
  int *data = nullptr;
  std::thread([&] {
    hipStream_t stream = nullptr;
    EXPECT_OK(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
    innocent<<<1, 1, 0, stream>>>(deviceInts(1));
    EXPECT_OK(hipStreamSynchronize(stream));
    data = deviceInts(7);
  }).join();
  kernel.storeTo(data - 1);
  EXPECT_OK(hipFree(data));
}
// ALL: ERROR: AddressSanitizer: heap-buffer-overflow
// ALL: is located 4 bytes before 28-byte region
// ALL: done: other-stream

// The host needs no launch to write there.
static void freedPinned() {
  char *data = nullptr;
  EXPECT_OK(hipHostMalloc(&data, 3 * Page));
  EXPECT_OK(hipHostFree(data));
  data[2 * Page] = 0;
  for (int i = 0; i < 2; i++) {
    EXPECT_OK(hipHostMalloc(&data, 600 * KiB));
    EXPECT_OK(hipHostFree(data));
  }
}
// ALL: ERROR: AddressSanitizer: heap-use-after-free
// ALL: is located 8192 bytes inside of 12288-byte region
// ALL: done: freed-pinned

// The set is in bounds when it is queued, and no kernel runs.
static void lateCopy() {
  static std::atomic<bool> isReleased;
  hipStream_t held = nullptr, freeing = nullptr;
  EXPECT_OK(hipStreamCreateWithFlags(&held, hipStreamNonBlocking));
  EXPECT_OK(hipStreamCreateWithFlags(&freeing, hipStreamNonBlocking));
  void *data = nullptr;
  // This block keeps HIP 7 from unmapping the pool's heap.
  EXPECT_OK(hipMallocAsync(&data, 1, freeing));
  EXPECT_OK(hipMallocAsync(&data, 36, freeing));
  EXPECT_OK(hipDeviceSynchronize());
  const auto hold = [](hipStream_t, hipError_t, void *) {
    while (!isReleased)
      usleep(100);
  };
  EXPECT_OK(hipStreamAddCallback(held, hold, nullptr, 0));
  EXPECT_OK(hipMemsetAsync(data, 0, 36, held));
  EXPECT_OK(hipFreeAsync(data, freeing));
  EXPECT_OK(hipStreamSynchronize(freeing));
  isReleased = true;
  EXPECT_OK(hipStreamSynchronize(held));
}
// ALL: done: late-copy
// ALL: ERROR: AddressSanitizer: heap-use-after-free
// ALL: is located 0 bytes inside of 36-byte region

// Canaries do not keep the allocator from reusing blocks.
// RUN: %{run} reuse
static void reuse() {
  const auto churn = [] {
    for (int i = 0; i < 100; i++) {
      int *data = deviceInts(1);
      if (i % 10 == 0)
        innocent<<<1, 1>>>(data);
      EXPECT_OK(hipFree(data));
    }
  };
  churn();
  const long before = shim::callCount("hsa_amd_memory_pool_allocate");
  churn();
  EXPECT(shim::callCount("hsa_amd_memory_pool_allocate") < before + 10);
}

// RUN: %{run} exported stray-copy 2>&1 | %{check}=UNSEEN
// The exporter launches nothing. It forks before HIP starts.
static void exported() {
  int handles[2];
  EXPECT_OK(pipe(handles));
  hipIpcMemHandle_t handle{};
  const pid_t importer = startChild([&] {
    void *data = nullptr;
    EXPECT_EQ(read(handles[0], &handle, sizeof(handle)), sizeof(handle));
    EXPECT_OK(hipSetDevice(0));
    // hipIpcMemLazyEnablePeerAccess is 0 in HIP 5.2 and 1 in 6.3.
    if (hipIpcOpenMemHandle(&data, handle, 0) != hipSuccess)
      EXPECT_OK(hipIpcOpenMemHandle(&data, handle, 1));
    storeAndWait(static_cast<int *>(data), 10);
  });
  int *data = deviceInts(10);
  EXPECT_OK(hipIpcGetMemHandle(&handle, data));
  EXPECT_EQ(write(handles[1], &handle, sizeof(handle)), sizeof(handle));
  EXPECT_EQ(waitpid(importer, nullptr, 0), importer);
  EXPECT_OK(hipFree(data));
}
// UNSEEN: ERROR: AddressSanitizer: heap-buffer-overflow
// UNSEEN: is located 0 bytes after 40-byte region
// UNSEEN: another process may have done it

// Its own report is suppressed.
static void strayCopy() {
  int *data = deviceInts(11);
  const int zero = 0;
  EXPECT_OK(hsa_memory_copy(data + 11, &zero, sizeof(zero)));
  EXPECT_OK(hipFree(data));
}
// UNSEEN: ERROR: AddressSanitizer: heap-buffer-overflow
// UNSEEN: is located 0 bytes after 44-byte region

__global__ void clear(char *byte) { *byte = 0; }

// The kernel must see each byte of a span, however that is aligned. Writes go
// to both ends of both redzones, and to each of a step's vectors.
// RUN: %{run} each-byte 2>&1 | grep 'WRITE changed 1 byte' | count 130
// RUN: %hip_any_gpu %for_radeon %s -o %t.radeon %rocr_shim %link_hip %link_hsa
// RUN: %env_asan_opts=%{options}:verbosity=1 %run(arch=gfx1030) %t.radeon each-byte 2> %t.log
// RUN: grep 'WRITE changed 1 byte' %t.log | count 130
// RUN: not grep 'no kernel for canaries' %t.log
static void eachByte() {
  const auto damage = [](long size, long offset) {
    char *data = nullptr;
    EXPECT_OK(hipMalloc(&data, size));
    clear<<<1, 1>>>(data + offset);
    EXPECT_OK(hipFree(data));
  };
  constexpr long Redzone = Page, Vector = 16;
  for (long size = 1; size <= Vector; size++)
    for (const long offset : {-Redzone, -1L, size, size + Redzone - 1})
      damage(size, offset);
  for (long vector = 0; vector < 66; vector++)
    damage(Vector, Vector + vector * Vector + vector % Vector);
}

int main(int, char **argv) {
  return runScenarios(argv, {{"no-kernel", noKernel},
                             {"among-many", amongMany},
                             {"leaving-among-many", leavingAmongMany},
                             {"running-kernel", runningKernel},
                             {"other-gpu", otherGpu},
                             {"other-stream", otherStream},
                             {"freed-pinned", freedPinned},
                             {"late-copy", lateCopy},
                             {"reuse", reuse},
                             {"exported", exported},
                             {"stray-copy", strayCopy},
                             {"each-byte", eachByte}});
}
