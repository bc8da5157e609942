// HIP's copies, kinds of memory and streams, and kernels that need the host.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// REQUIRES: sim
// RUN: %hip -std=c++17 -O1 --no-offload-arch=gfx90a:xnack+ \
// RUN:   --offload-arch=gfx90a,gfx1030 %s -o %t %link_hip

// RUN: %run_bare %t copies host-memory pageable managed scratch streams \
// RUN:   timing print 2>&1 | FileCheck %s --check-prefix=PRINT
// RUN: %run_bare(gpus=2,xnack=0,small_bar=1) %t copies host-memory managed \
// RUN:   peers 2>&1 | count 0
// RUN: %run_bare(arch=gfx1030,gpus=2,small_bar=1) %t copies host-memory managed \
// RUN:   peers print 2>&1 | FileCheck %s --check-prefix=PRINT

// HIP 7 survives a GPU's error, and returns it.
// RUN: not %if !rocm-7 %{ --crash %} %run_bare(xnack=0) %t pageable 2>&1 \
// RUN:   | FileCheck %s --check-prefix %if rocm-7 %{ RETURNED %} %else %{ FAULT %}
// RUN: not %if !rocm-7 %{ --crash %} %run_bare %t unmap-in-use 2>&1 \
// RUN:   | FileCheck %s --check-prefix %if rocm-7 %{ RETURNED %} %else %{ FAULT %}
// FAULT: Memory access fault by GPU node-1 {{.*}} Page not present
// RETURNED: hipDeviceSynchronize() is 0x2bc

// RUN: not %if !rocm-7 %{ --crash %} %run_bare %t trap 2>&1 \
// RUN:   | FileCheck %s --check-prefix=TRAP
// TRAP: HSA_STATUS_ERROR_EXCEPTION

// HIP 7 takes the attribute from its compiler's table of GPU models.
// RUN: %run_bare %t pitched %if !rocm-5.2 %{ arrays 0 %} %if rocm-6.3 %{ image-support 0 %}
// RUN: env HSA_DISABLE_IMAGE=0 %run_bare %t arrays 1 image-support 1

// RUN: %run_bare(stats=1) %t pageable 2>&1 \
// RUN:   | FileCheck %s --check-prefix=STATS
// STATS: amdgpu-sim: instructions={{[1-9][0-9]*}} dispatches={{[1-9]}}

#include "test_program.h"

#include <hip/hip_runtime.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <numeric>
#include <vector>

namespace {

using Numbers = std::vector<int>;
constexpr int count = 256;
constexpr size_t size = count * sizeof(int);

Numbers countingFrom(int first, size_t length = count) {
  Numbers numbers(length);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

__global__ void increment(int *numbers) { ++numbers[threadIdx.x]; }

/// Copies in, adds one to each number on the current GPU, and copies out.
void expectUsable(int *numbers) {
  Numbers host = countingFrom(0);
  EXPECT_OK(hipMemcpy(numbers, host.data(), size, hipMemcpyDefault));
  increment<<<1, count>>>(numbers);
  EXPECT_OK(hipDeviceSynchronize());
  EXPECT_OK(hipMemcpy(host.data(), numbers, size, hipMemcpyDefault));
  EXPECT(host == countingFrom(1));
}

void copies() {
  const Numbers source = countingFrom(1, 100'003);
  const size_t bytes = source.size() * sizeof(int);
  int *first = nullptr;
  int *second = nullptr;
  EXPECT_OK(hipMalloc(&first, bytes));
  EXPECT_OK(hipMalloc(&second, bytes));
  EXPECT_OK(hipMemcpy(first, source.data(), bytes, hipMemcpyHostToDevice));
  EXPECT_OK(hipMemcpy(second, first, bytes, hipMemcpyDeviceToDevice));
  EXPECT_OK(hipMemset(second + 1, 0, size));
  Numbers result(source.size());
  EXPECT_OK(hipMemcpy(result.data(), second, bytes, hipMemcpyDeviceToHost));
  Numbers expected = source;
  std::fill_n(&expected[1], count, 0);
  EXPECT(result == expected);

  Numbers column(count);
  EXPECT_OK(hipMemcpy2D(column.data(), sizeof(int), first, size, sizeof(int),
                        count, hipMemcpyDeviceToHost));
  for (size_t row = 0; row < count; ++row)
    EXPECT(column[row] == source[row * count]);
  EXPECT_OK(hipFree(first));
  EXPECT_OK(hipFree(second));
}

void hostMemory() {
  int *pinned = nullptr;
  EXPECT_OK(hipHostMalloc(&pinned, size));
  expectUsable(pinned);
  EXPECT_OK(hipHostFree(pinned));

  Numbers host(count);
  void *registered = nullptr;
  EXPECT_OK(hipHostRegister(host.data(), size, hipHostRegisterDefault));
  EXPECT_OK(hipHostGetDevicePointer(&registered, host.data(), 0));
  expectUsable(static_cast<int *>(registered));
  EXPECT_OK(hipHostUnregister(host.data()));
}

int *freshPage() {
  void *memory = mmap(nullptr, Page, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  EXPECT(memory != MAP_FAILED);
  return static_cast<int *>(memory);
}

void pageable() {
  int *numbers = freshPage();
  increment<<<1, count>>>(numbers);
  EXPECT_OK(hipDeviceSynchronize());
  EXPECT(Numbers(numbers, numbers + count) == Numbers(count, 1));
}

int rangeAttribute(hipMemRangeAttribute attribute, void *start, size_t length) {
  int value = 0;
  EXPECT_OK(
      hipMemRangeGetAttribute(&value, sizeof value, attribute, start, length));
  return value;
}

void managed() {
  int *numbers = nullptr;
  EXPECT_OK(hipMallocManaged(&numbers, 2 * Page));
  expectUsable(numbers);
  constexpr auto preferred = hipMemRangeAttributePreferredLocation;
  EXPECT_OK(hipMemAdvise(numbers, Page, hipMemAdviseSetPreferredLocation, 0));
  EXPECT(rangeAttribute(preferred, numbers, Page) == 0);
  EXPECT(rangeAttribute(preferred, numbers, 2 * Page) == hipInvalidDeviceId);
  for (const int place : {0, hipCpuDeviceId}) {
    EXPECT_OK(hipMemPrefetchAsync(numbers, Page, place, nullptr));
    EXPECT_OK(hipDeviceSynchronize());
    EXPECT(rangeAttribute(hipMemRangeAttributeLastPrefetchLocation, numbers,
                          Page) == place);
  }
  EXPECT_OK(hipFree(numbers));
}

void peers() {
  int *numbers = nullptr;
  EXPECT_OK(hipMalloc(&numbers, size));
  EXPECT_OK(hipSetDevice(1));
  EXPECT_OK(hipDeviceEnablePeerAccess(0, 0));
  expectUsable(numbers);
}

__global__ void viaScratch(int *numbers) {
  volatile int mine[count];
  for (int i = 0; i < count; ++i)
    mine[i] = i + 1;
  numbers[threadIdx.x] = mine[threadIdx.x];
}

void scratch() {
  Numbers result(count);
  viaScratch<<<1, count>>>(result.data());
  EXPECT_OK(hipDeviceSynchronize());
  EXPECT(result == countingFrom(1));
}

struct Handshake {
  int started;
  int released;
};

__global__ void waitForRelease(volatile Handshake *handshake) {
  handshake->started = 1;
  while (!handshake->released) {
  }
}

__global__ void release(volatile Handshake *handshake) {
  handshake->released = 1;
}

hipStream_t newStream() {
  hipStream_t stream = nullptr;
  EXPECT_OK(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
  return stream;
}

Handshake *startWaitingKernel() {
  auto *handshake = reinterpret_cast<Handshake *>(freshPage());
  waitForRelease<<<1, 1, 0, newStream()>>>(handshake);
  while (!__atomic_load_n(&handshake->started, __ATOMIC_ACQUIRE))
    sched_yield();
  return handshake;
}

// A kernel that spins holds up neither the driver nor another queue.
void streams() {
  hipStream_t other = newStream();
  Handshake *handshake = startWaitingKernel();
  void *block = nullptr;
  EXPECT_OK(hipMalloc(&block, 4 * MiB));
  release<<<1, 1, 0, other>>>(handshake);
  EXPECT_OK(hipDeviceSynchronize());
  EXPECT(handshake->released == 1);
}

void unmapInUse() {
  EXPECT_OK(munmap(startWaitingKernel(), Page));
  EXPECT_OK(hipDeviceSynchronize());
}

void timing() {
  hipEvent_t start = nullptr;
  hipEvent_t end = nullptr;
  EXPECT_OK(hipEventCreate(&start));
  EXPECT_OK(hipEventCreate(&end));
  EXPECT_OK(hipEventRecord(start));
  scratch();
  EXPECT_OK(hipEventRecord(end));
  EXPECT_OK(hipEventSynchronize(end));
  float milliseconds = 0;
  EXPECT_OK(hipEventElapsedTime(&milliseconds, start, end));
  EXPECT(milliseconds > 0);
}

// printf is a call to the host, which the GPU wakes with an interrupt.
__global__ void greet(int number) { printf("kernel says %d\n", number); }
// PRINT-NOT: {{.}}
// PRINT: kernel says 256
// PRINT-NOT: {{.}}

void print() {
  greet<<<1, 1>>>(count);
  EXPECT_OK(hipDeviceSynchronize());
}

void arrays() {
  const hipChannelFormatDesc format{8, 0, 0, 0, hipChannelFormatKindUnsigned};
  hipArray_t array = nullptr;
  EXPECT_EQ(hipMallocArray(&array, &format, count, count, 0) == hipSuccess,
            nextNumber());
}

// HIP takes the pitch from the limits of images.
void pitched() {
  void *rows = nullptr;
  size_t pitch = 0;
  EXPECT_OK(hipMallocPitch(&rows, &pitch, 100, 3));
  EXPECT_EQ(pitch, 256);
}

void imageSupport() {
  int supported = -1;
  EXPECT_OK(
      hipDeviceGetAttribute(&supported, hipDeviceAttributeImageSupport, 0));
  EXPECT_EQ(supported, nextNumber());
}

__global__ void giveUp() { __builtin_trap(); }

void trap() {
  giveUp<<<1, 1>>>();
  EXPECT_OK(hipDeviceSynchronize());
}

} // namespace

int main(int, char **argv) {
  // With any other limit, HIP 7 aborts too.
  const rlimit noCoreFile{};
  EXPECT_OK(setrlimit(RLIMIT_CORE, &noCoreFile));
  return runModes(argv, {{"copies", copies},
                         {"host-memory", hostMemory},
                         {"pageable", pageable},
                         {"managed", managed},
                         {"peers", peers},
                         {"scratch", scratch},
                         {"streams", streams},
                         {"unmap-in-use", unmapInUse},
                         {"timing", timing},
                         {"print", print},
                         {"arrays", arrays},
                         {"pitched", pitched},
                         {"image-support", imageSupport},
                         {"trap", trap}});
}
