// The table of bounds holds with many blocks, GPUs and threads, and while
// kernels run.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// RUN: %once %t.o %hip_asan -O2 %for_any_mode %hsa_include -c %s
// RUN: %cxx_asan %t.o -o %t %link_hip %link_hsa
// DEFINE: %{check} = FileCheck %s --implicit-check-not=ERROR --implicit-check-not=WARNING
// RUN: %env_asan_opts=device_quarantine_size_mb=0 not %run(xnack=0,small_bar=1) %t churn fork reset many %if long %{ 1000000 %} %else %{ 20000 %} overflow 2>&1 \
// RUN:   | %{check} -DGPU=0
// RUN: not %run(xnack=0,gpus=8) %t each-gpu overflow 2>&1 | %{check} -DGPU=7
// CHECK: overflowing
// CHECK: ERROR: AddressSanitizer: heap-buffer-overflow on amdgpu device [[GPU]]
// CHECK: 0 bytes after 12-byte region

#include "Inputs/kernel_test.h"
#include "hsa_test.h"

#include <csignal>
#include <sanitizer/asan_interface.h>
#include <thread>
#include <vector>

constexpr int Size = 3;

__global__ void touchAll(int *const *blocks, size_t count, int index) {
  const size_t i = blockIdx.x * size_t{blockDim.x} + threadIdx.x;
  if (i < count)
    blocks[i][index] = 1;
}

static void touch(const std::vector<int *> &blocks, int index) {
  int **list = pinned<int *>(blocks.size());
  std::copy(blocks.begin(), blocks.end(), list);
  touchAll<<<blocks.size() / 256 + 1, 256>>>(list, blocks.size(), index);
  finish();
}

static void many() {
  std::vector<int *> blocks(nextNumber());
  for (int *&block : blocks)
    block = onDevice(Size);
  touch(blocks, Size - 1);
}

static void eachGpu() {
  std::vector<std::thread> threads;
  threads.reserve(8);
  for (int gpu = 0; gpu < 8; ++gpu)
    threads.emplace_back([gpu] {
      EXPECT_OK(hipSetDevice(gpu));
      touch({onDevice(Size)}, Size - 1);
    });
  for (std::thread &thread : threads)
    thread.join();
  // The last may use the first's memory.
  int *first = onDevice(Size);
  EXPECT_OK(hipSetDevice(7));
  EXPECT_OK(hipDeviceEnablePeerAccess(0, 0));
  touch({first}, Size - 1);
}

// Uses each block that the host offers, and hands it back.
__global__ void serve(int **offer, int rounds) {
  for (int round = 1; round <= rounds; ++round) {
    int *block;
    while (!(block = __atomic_load_n(offer, __ATOMIC_ACQUIRE)))
      __builtin_amdgcn_s_sleep(1);
    block[round - 1] = 1;
    __atomic_store_n(offer, nullptr, __ATOMIC_RELEASE);
  }
}

// Blocks come and go while the kernel runs, and a handler poisons another. HIP's
// free would wait for the kernel.
static void churn() {
  constexpr int Rounds = 100;
  static int *spare = onDevice(64);
  std::signal(SIGALRM, [](int) {
    __asan_poison_memory_region(spare, 64);
    __asan_unpoison_memory_region(spare, 64);
  });
  const ScopedHsa hsa;
  int **offer = pinned<int *>(1);
  hipStream_t stream;
  EXPECT_OK(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
  serve<<<1, 1, 0, stream>>>(offer, Rounds);
  // This submits it, and leaves "not ready" as the last error.
  (void)hipStreamQuery(stream);
  (void)hipGetLastError();
  ualarm(100, 100);
  for (int round = 1; round <= Rounds; ++round) {
    char *block = allocate(hsa.vram, round * sizeof(int));
    __atomic_store_n(offer, reinterpret_cast<int *>(block), __ATOMIC_RELEASE);
    while (__atomic_load_n(offer, __ATOMIC_ACQUIRE))
      std::this_thread::yield();
    release(block);
  }
  ualarm(0, 0);
  finish();
}

static void inChild() {
  int *data = onDevice(Size);
  expectSuccess(startChild([&] { __asan_poison_memory_region(data, 8); }));
  touch({data}, 0);
}

static void overflow() {
  say("overflowing");
  touch({onDevice(Size)}, Size);
}

int main(int /*argc*/, char **argv) {
  return runModes(argv, {{"many", many},
                         {"each-gpu", eachGpu},
                         {"churn", churn},
                         {"fork", inChild},
                         {"reset", [] { EXPECT_OK(hipDeviceReset()); }},
                         {"overflow", overflow}});
}
