// The blocks that HIP 7 carves from a pool's heap. pools.cpp and kernels.hip
// have what they share with the pool blocks of older versions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// REQUIRES: rocm-7
// RUN: %hip_asan -O1 -fsanitize-recover=address %s -o %t %link_hip
// RUN: %hip_any_gpu -O1 %s -o %t.plain %link_hip
// RUN: %recover %run(gpus=2) %t neighbours recarved large unwaited-free usage reset
// RUN: %recover %run(gpus=2,xnack=0,small_bar=1) %t.plain neighbours recarved unwaited-free reset
// RUN: %run_bare(gpus=2) %t.plain usage

#include "Inputs/busy_stream.h"
#include "on_threads.h"

#include <random>

__global__ void store(char *block, long index) { block[index] = 42; }

static hipStream_t stream;

static void freeAndWait(char *block, hipStream_t in = stream) {
  EXPECT_OK(hipFreeAsync(block, in));
  EXPECT_OK(hipStreamSynchronize(in));
}

// Each kernel's write is found by its own checks, or else by a canary.
static void neighbours() {
  for (const int device : {1, 0}) {
    EXPECT_OK(hipSetDevice(device));
    hipStream_t own = newStream();
    char *first = poolBytes(256, own), *second = poolBytes(512, own);
    EXPECT_OK(hipMemset(first, 1, 256));
    EXPECT_REFUSED(hipMemset(first, 0, 257), "0 bytes after 256-byte region");
    EXPECT_REFUSED(hipMemcpy(second - 1, first, 2, hipMemcpyDefault),
                   "1 bytes before 512-byte region", " in hipMallocAsync ");
    freeAndWait(first, own);
    EXPECT_REFUSED(hipFreeAsync(first, own), "attempting double-free");
    EXPECT_OK(hipMemset(second, 1, 512));
    if (device)
      expectReport({"heap-buffer-overflow", "1 bytes before 512-byte region"},
                   [&] {
                     store<<<1, 1, 0, own>>>(second, -1);
                     freeAndWait(second, own);
                   });
    else
      freeAndWait(second, own);
  }
}

// The heap gives the addresses of several freed blocks to one new one.
static void recarved() {
  useLimitedPool();
  char *anchor = poolBytes(1, stream);
  char *first = poolBytes(100, stream), *second = poolBytes(100, stream);
  freeAndWait(first);
  freeAndWait(second);
  EXPECT_REFUSED(hipMemset(second, 0, 1), "heap-use-after-free", "100-byte");
  char *both = poolBytes(MiB, stream);
  EXPECT(both <= first && second < both + MiB);
  EXPECT(!isPoisoned(both, MiB) && isPoisoned(both + MiB));
  EXPECT_OK(hipMemsetAsync(both, 1, MiB, stream));
  freeAndWait(both);
  freeAndWait(anchor);
}

// One block across several mappings, and too large for the quarantine.
static void large() {
  constexpr size_t Size = 300 * MiB;
  char *block = poolBytes(Size, stream);
  store<<<1, 1, 0, stream>>>(block, Size - 1);
  EXPECT_REFUSED(hipMemset(block, 0, Size + 1), "0 bytes after 314572800-byte");
  freeAndWait(block);
  EXPECT_REFUSED(hipMemset(block + 100 * MiB, 0, 1), "heap-use-after-free",
                 " in hipFreeAsync ");
  EXPECT_REFUSED(hipFree(block), "attempting double-free");
}

// hipFree does not wait for the device, and neither do we.
static void unwaitedFree() {
  char *anchor = poolBytes(MiB, stream), *block = poolBytes(1000, stream);
  BusyStream busy(stream);
  EXPECT_OK(hipFree(block));
  EXPECT(isPoisoned(block));
  busy.letGo();
  freeAndWait(anchor);
}

// The padding does not show.
static void usage() {
  hipMemPool_t pool = newPool(0);
  char *first = bytesFrom(pool, 100, stream),
       *second = bytesFrom(pool, 5000, stream);
  void *base = nullptr;
  size_t size = 0;
  EXPECT_OK(hipMemGetAddressRange(&base, &size, second + 7));
  EXPECT(base == second && size == 5000);
  freeAndWait(second);
  EXPECT_EQ(attribute(pool, hipMemPoolAttrUsedMemCurrent), 100);
  EXPECT_EQ(attribute(pool, hipMemPoolAttrUsedMemHigh), 5100);
  uint64_t zero = 0;
  EXPECT_OK(hipMemPoolSetAttribute(pool, hipMemPoolAttrUsedMemHigh, &zero));
  EXPECT_EQ(attribute(pool, hipMemPoolAttrUsedMemHigh), 0);
  EXPECT_OK(hipFree(first));
  EXPECT_EQ(attribute(pool, hipMemPoolAttrUsedMemCurrent), 0);
  EXPECT_OK(hipMemPoolDestroy(pool));
}

// A pool that is told to use no heap takes each block from HSA.
// RUN: %recover DEBUG_HIP_MEM_POOL_VMHEAP=0 %run(gpus=2) %t neighbours usage

// What fits the pool without its redzones still fits.
// RUN: %run %t full 2>&1 | FileCheck %s --check-prefix=FULL
// FULL: WARNING: AddressSanitizer: no room for redzones around a pool's block of 1048576 bytes
static void full() {
  hipMemPool_t pool = newPool(MiB);
  char *block = bytesFrom(pool, MiB, stream);
  EXPECT_OK(hipGetLastError());
  EXPECT_OK(hipMemsetAsync(block, 1, MiB, stream));
  store<<<1, 1, 0, stream>>>(block, MiB - 1);
  freeAndWait(block);
  EXPECT_OK(hipMemPoolDestroy(pool));
}

// A reset ends the heap of its own device only.
static void reset() {
  char *kept = poolBytes(100, stream);
  EXPECT_OK(hipSetDevice(1));
  char *lost = poolBytes(100, nullptr);
  EXPECT_OK(hipDeviceReset());
  EXPECT_REFUSED(hipFree(lost), "attempting double-free",
                 " in hipDeviceReset ");
  freeAndWait(poolBytes(100, nullptr), nullptr);
  EXPECT_OK(hipSetDevice(0));
  EXPECT(!isPoisoned(kept, 100) && isPoisoned(kept + 100));
  freeAndWait(kept);
}

// Two threads on each GPU carve, reuse and unmap at the same time.
// RUN: %env_asan_opts=detect_device_leaks=1 %run(gpus=2) %t churn %if long %{ 3000 %} %else %{ 60 %}
// RUN: %env_asan_opts=detect_device_leaks=1 %run(gpus=2,xnack=0,small_bar=1) %t.plain churn %if long %{ 3000 %} %else %{ 60 %}
static void churn() {
  const long rounds = nextNumber();
  onThreads(4, [&](int number) {
    EXPECT_OK(hipSetDevice(number % 2));
    hipStream_t own = newStream();
    std::minstd_rand random(number + 1);
    for (long round = 0; round < rounds; ++round) {
      const size_t size = 1 + random() % (round % 16 ? 40 * KiB : 40 * MiB);
      char *block = poolBytes(size, own);
      store<<<1, 1, 0, own>>>(block, 0);
      store<<<1, 1, 0, own>>>(block, static_cast<long>(size) - 1);
      EXPECT_OK(hipFreeAsync(block, own));
      if (random() % 3 == 0)
        EXPECT_OK(hipStreamSynchronize(own));
    }
    EXPECT_OK(hipStreamSynchronize(own));
  });
}

int main(int, char **argv) {
  stream = newStream();
  return runHipModes(argv, {{"neighbours", neighbours},
                            {"recarved", recarved},
                            {"large", large},
                            {"unwaited-free", unwaitedFree},
                            {"usage", usage},
                            {"full", full},
                            {"reset", reset},
                            {"churn", churn}});
}
