// Redzones take little VRAM, and blocks that have guard pages in their place
// are still checked and shared.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// RUN: %hip_asan -O1 %for_any_mode %s -o %t %link_hip
// RUN: %run(vram_mb=512) %t first-use equal 4 equal 64 equal 2048 equal 4096 equal 16384 \
// RUN:   %if !rocm-5.2 %{ equal 200 equal 512 equal 1024 equal 2044 %} fit 2048 fit 4096 2>&1 | count 0
// RUN: %run(vram_mb=256) %t fit 1024 fit 512 fit 16 2>&1 | FileCheck %s --check-prefix=BARE
// BARE: WARNING: AddressSanitizer: no room for redzones around a device block
// BARE-NOT: AddressSanitizer
// RUN: %run(vram_mb=256) %t fit-in-pool 2>&1 | FileCheck %s --check-prefix=POOL
// POOL: WARNING: AddressSanitizer: no room for redzones
// POOL-NOT: AddressSanitizer
// RUN: %run(gpus=2,xnack=0) %t peers mappings 2>&1 | count 0

// RUN: not %run(xnack=0) %t kernel -1 2>&1 | FileCheck %s --check-prefix=BEFORE
// RUN: not %run %t copy -1 2>&1 | FileCheck %s --check-prefix=BEFORE
// BEFORE: ERROR: AddressSanitizer: heap-buffer-overflow
// BEFORE: is located 1 bytes before 4194304-byte region
// RUN: not %run %t kernel 4194304 2>&1 | FileCheck %s --check-prefix=AFTER
// AFTER: ERROR: AddressSanitizer: heap-buffer-overflow
// AFTER: is located 0 bytes after 4194304-byte region

// A run that goes on after errors has memory behind them.
// RUN: %recover %run(xnack=0) %t go-on
// So has a kernel that is left out.
// RUN: %env_asan_opts=check_kernels=none %run(xnack=0) %t kernel -1
// RUN: %env_asan_opts=skip_launches=1 %run(xnack=0) %t kernel -1

// Canaries cover the bytes between a block's end and its guard page.
// RUN: %env_asan_opts=device_canaries=1 not %run %t last-page 2>&1 | FileCheck %s --check-prefix=CANARY
// CANARY: found by a canary
// CANARY: is located 0 bytes after 4194300-byte region

// RUN: %env_asan_opts=device_quarantine_size_mb=2:device_canaries=0 %run %t not-reused

#include "Inputs/hip_test.h"

#include <hip/hip_runtime.h>

#include <algorithm>
#include <fstream>
#include <iterator>
#include <vector>

constexpr size_t Large = 4 * MiB;

__global__ void store(char *block, long index) { block[index] = 42; }

__attribute__((no_sanitize("address"))) __global__ void
storeUnchecked(char *block, long index) {
  block[index] = 42;
}

static size_t freeBytes() {
  size_t free = 0, total = 0;
  EXPECT_OK(hipMemGetInfo(&free, &total));
  return free;
}

struct Blocks : std::vector<char *> {
  Blocks(size_t count, size_t size) {
    while (count--)
      push_back(deviceBytes(size));
  }
  Blocks(const Blocks &) = delete;
  ~Blocks() {
    for (char *block : *this)
      EXPECT_OK(hipFree(block));
  }
};

static void firstUse() {
  const size_t before = freeBytes();
  const Blocks blocks(1, 1);
  store<<<1, 1>>>(blocks[0], 0);
  EXPECT_EQ(firstByte(blocks[0]), 42);
  EXPECT(before - freeBytes() <= 8 * MiB);
}

// What each of many blocks takes without us.
static size_t packed(size_t size) {
  constexpr size_t Chunk = 2 * MiB;
  return size < Chunk ? Chunk / (Chunk / size) : size;
}

static void equal() {
  const size_t size = nextNumber() * KiB;
  const size_t count = std::min<size_t>(256 * MiB / size, 1024);
  const size_t before = freeBytes();
  const Blocks blocks(count, size);
  for (char *block : blocks)
    EXPECT(isPoisoned(block - 1) && isPoisoned(block + size));
  EXPECT(before - freeBytes() <=
         count * (packed(size) * 103 / 100 + 8 * KiB) + 2 * MiB);
}

static void fit() {
  const size_t size = nextNumber() * KiB;
  const Blocks blocks(freeBytes() / 10 * 9 / packed(size), size);
}

// Asks for less than 90%, since HIP 7 fills a pool in steps of 32 MiB.
static void fitInPool() {
  constexpr size_t Size = 32 * KiB;
  hipStream_t stream = newStream();
  for (size_t count = freeBytes() / 10 * 7 / Size; count; --count)
    EXPECT(poolBytes(Size, stream));
}

static void peers() {
  const Blocks large(3, Large), small(6, MiB);
  EXPECT_OK(hipSetDevice(1));
  EXPECT_OK(hipDeviceEnablePeerAccess(0, 0));
  for (char *block : {large.back(), small.back()}) {
    store<<<1, 1>>>(block, MiB - 1);
    EXPECT_OK(hipDeviceSynchronize());
    EXPECT_EQ(firstByte(block + MiB - 1), 42);
  }
  EXPECT_OK(hipSetDevice(0));
}

static long countMappings() {
  std::ifstream maps("/proc/self/maps");
  return std::count(std::istreambuf_iterator<char>(maps), {}, '\n');
}

// Neither guard pages nor views of freed shadow stay after their blocks.
static void mappings() {
  const auto churn = [] {
    for (size_t round = 0; round < 100; ++round)
      const Blocks blocks(4, (1 + round % 4) * Large);
  };
  churn();
  const long before = countMappings();
  std::thread other(churn);
  churn();
  other.join();
  EXPECT(countMappings() < before + 100);
}

static void kernel() {
  const Blocks blocks(3, Large);
  store<<<1, 1>>>(blocks.back(), nextNumber());
  EXPECT_OK(hipDeviceSynchronize());
}

static void copy() {
  const Blocks blocks(3, Large);
  firstByte(blocks.back() + nextNumber());
}

static void goOn() {
  const Blocks blocks(3, Large);
  expectReport({"1 bytes before"}, [&] {
    store<<<1, 1>>>(blocks.back(), -1);
    EXPECT_OK(hipDeviceSynchronize());
  });
}

static void lastPage() {
  const Blocks blocks(4, Large - 4);
  storeUnchecked<<<1, 1>>>(blocks.back(), Large - 4);
}

// The quarantine has room for only one of these blocks.
static void notReused() {
  constexpr size_t Size = 1536 * KiB;
  char *freed = deviceBytes(Size);
  EXPECT_OK(hipFree(freed));
  EXPECT(deviceBytes(Size) != freed);
}

int main(int, char **argv) {
  const std::initializer_list<Mode> modes = {{"first-use", firstUse},
                                             {"equal", equal},
                                             {"fit", fit},
                                             {"fit-in-pool", fitInPool},
                                             {"peers", peers},
                                             {"mappings", mappings},
                                             {"kernel", kernel},
                                             {"copy", copy},
                                             {"go-on", goOn},
                                             {"last-page", lastPage},
                                             {"not-reused", notReused}};
  return runModes(argv, modes);
}
