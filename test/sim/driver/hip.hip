// HIP's copies, kinds of memory and streams, and kernels that need the host.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// REQUIRES: sim
// RUN: %hip -std=c++17 -O1 --no-offload-arch=gfx90a:xnack+ \
// RUN:   --offload-arch=gfx90a %s -o %t %link_hip

// RUN: %run_bare %t copies host-memory pageable managed scratch streams \
// RUN:   timing print 2>&1 | FileCheck %s --check-prefix=PRINT
// RUN: %run_bare(gpus=2,xnack=0,small_bar=1) %t copies host-memory managed \
// RUN:   peers 2>&1 | count 0

// RUN: not --crash %run_bare(xnack=0) %t pageable 2>&1 \
// RUN:   | FileCheck %s --check-prefix=FAULT
// RUN: not --crash %run_bare %t unmap-in-use 2>&1 \
// RUN:   | FileCheck %s --check-prefix=FAULT
// FAULT: Memory access fault by GPU node-1 {{.*}} Page not present

// RUN: not --crash %run_bare %t trap 2>&1 | FileCheck %s --check-prefix=TRAP
// TRAP: HSA_STATUS_ERROR_EXCEPTION

// RUN: %run_bare(stats=1) %t pageable 2>&1 \
// RUN:   | FileCheck %s --check-prefix=STATS
// STATS: amdgpu-sim: instructions={{[1-9][0-9]*}} dispatches={{[1-9]}}

#include "Inputs/modes.h"

#include <hip/hip_runtime.h>
#include <sched.h>
#include <sys/mman.h>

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
  OK(hipMemcpy(numbers, host.data(), size, hipMemcpyDefault));
  increment<<<1, count>>>(numbers);
  OK(hipDeviceSynchronize());
  OK(hipMemcpy(host.data(), numbers, size, hipMemcpyDefault));
  EXPECT(host == countingFrom(1));
}

void copies() {
  const Numbers source = countingFrom(1, 100'003);
  const size_t bytes = source.size() * sizeof(int);
  int *first = nullptr;
  int *second = nullptr;
  OK(hipMalloc(&first, bytes));
  OK(hipMalloc(&second, bytes));
  OK(hipMemcpy(first, source.data(), bytes, hipMemcpyHostToDevice));
  OK(hipMemcpy(second, first, bytes, hipMemcpyDeviceToDevice));
  OK(hipMemset(second + 1, 0, size));
  Numbers result(source.size());
  OK(hipMemcpy(result.data(), second, bytes, hipMemcpyDeviceToHost));
  Numbers expected = source;
  std::fill_n(&expected[1], count, 0);
  EXPECT(result == expected);

  Numbers column(count);
  OK(hipMemcpy2D(column.data(), sizeof(int), first, size, sizeof(int), count,
                 hipMemcpyDeviceToHost));
  for (size_t row = 0; row < count; ++row)
    EXPECT(column[row] == source[row * count]);
  OK(hipFree(first));
  OK(hipFree(second));
}

void hostMemory() {
  int *pinned = nullptr;
  OK(hipHostMalloc(&pinned, size));
  expectUsable(pinned);
  OK(hipHostFree(pinned));

  Numbers host(count);
  void *registered = nullptr;
  OK(hipHostRegister(host.data(), size, hipHostRegisterDefault));
  OK(hipHostGetDevicePointer(&registered, host.data(), 0));
  expectUsable(static_cast<int *>(registered));
  OK(hipHostUnregister(host.data()));
}

int *freshPage() {
  void *memory = mmap(nullptr, page, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  EXPECT(memory != MAP_FAILED);
  return static_cast<int *>(memory);
}

void pageable() {
  int *numbers = freshPage();
  increment<<<1, count>>>(numbers);
  OK(hipDeviceSynchronize());
  EXPECT(Numbers(numbers, numbers + count) == Numbers(count, 1));
}

int rangeAttribute(hipMemRangeAttribute attribute, void *start, size_t length) {
  int value = 0;
  OK(hipMemRangeGetAttribute(&value, sizeof value, attribute, start, length));
  return value;
}

void managed() {
  int *numbers = nullptr;
  OK(hipMallocManaged(&numbers, 2 * page));
  expectUsable(numbers);
  constexpr auto preferred = hipMemRangeAttributePreferredLocation;
  OK(hipMemAdvise(numbers, page, hipMemAdviseSetPreferredLocation, 0));
  EXPECT(rangeAttribute(preferred, numbers, page) == 0);
  EXPECT(rangeAttribute(preferred, numbers, 2 * page) == hipInvalidDeviceId);
  for (const int place : {0, hipCpuDeviceId}) {
    OK(hipMemPrefetchAsync(numbers, page, place, nullptr));
    OK(hipDeviceSynchronize());
    EXPECT(rangeAttribute(hipMemRangeAttributeLastPrefetchLocation, numbers,
                          page) == place);
  }
  OK(hipFree(numbers));
}

void peers() {
  int *numbers = nullptr;
  OK(hipMalloc(&numbers, size));
  OK(hipSetDevice(1));
  OK(hipDeviceEnablePeerAccess(0, 0));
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
  OK(hipDeviceSynchronize());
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
  OK(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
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
  OK(hipMalloc(&block, 4 * mib));
  release<<<1, 1, 0, other>>>(handshake);
  OK(hipDeviceSynchronize());
  EXPECT(handshake->released == 1);
}

void unmapInUse() {
  OK(munmap(startWaitingKernel(), page));
  OK(hipDeviceSynchronize());
}

void timing() {
  hipEvent_t start = nullptr;
  hipEvent_t end = nullptr;
  OK(hipEventCreate(&start));
  OK(hipEventCreate(&end));
  OK(hipEventRecord(start));
  scratch();
  OK(hipEventRecord(end));
  OK(hipEventSynchronize(end));
  float milliseconds = 0;
  OK(hipEventElapsedTime(&milliseconds, start, end));
  EXPECT(milliseconds > 0);
}

// printf is a call to the host, which the GPU wakes with an interrupt.
__global__ void greet(int number) { printf("kernel says %d\n", number); }
// PRINT-NOT: {{.}}
// PRINT: kernel says 256
// PRINT-NOT: {{.}}

void print() {
  greet<<<1, 1>>>(count);
  OK(hipDeviceSynchronize());
}

__global__ void giveUp() { __builtin_trap(); }

void trap() {
  giveUp<<<1, 1>>>();
  OK(hipDeviceSynchronize());
}

} // namespace

int main(int argc, char **argv) {
  return runModes(argc, argv,
                  {{"copies", copies},
                   {"host-memory", hostMemory},
                   {"pageable", pageable},
                   {"managed", managed},
                   {"peers", peers},
                   {"scratch", scratch},
                   {"streams", streams},
                   {"unmap-in-use", unmapInUse},
                   {"timing", timing},
                   {"print", print},
                   {"trap", trap}});
}
