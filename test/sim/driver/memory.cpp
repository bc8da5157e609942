// Pools, copies, and the limits and costs of memory.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// REQUIRES: sim
// RUN: %cxx -std=c++17 %s -o %t %link_hsa
// RUN: %run_bare %t copies rectangle large-bar restart fork 2>&1 | count 0
// RUN: %run_bare(xnack=0) %t copies rectangle 2>&1 | count 0
// RUN: %run_bare(small_bar=1) %t copies small-bar 2>&1 | count 0
// RUN: %run_bare(gpus=8) %t peers 2>&1 | count 0
// RUN: %run_bare(gpus=2,small_bar=1,xnack=0) %t peers 2>&1 | count 0
// RUN: %run_bare(arch=gfx1030,gpus=2) %t copies rectangle peers 2>&1 | count 0
// RUN: env HSA_ENABLE_SDMA=0 %run_bare(arch=gfx1030) %t copies 2>&1 | count 0
// RUN: %run_bare(gpus=2,vram_mb=64) %t runs-out
// RUN: %run_bare(vram_mb=20000) %t huge many 2>&1 | count 0

#include "Inputs/process.h"
#include "hsa_test.h"

#include <algorithm>

#include <sys/mman.h>

#include <atomic>
#include <thread>

namespace {

void copies() {
  const ScopedHsa hsa;
  for (const size_t size : {size_t{1}, Page + 1, 9 * MiB + 3}) {
    char *block = allocate(hsa.vram, size + 1);
    hsa.write(block + 1, pattern(size));
    EXPECT(hsa.read(block + 1, size) == pattern(size));
    EXPECT_OK(hsa_amd_memory_pool_free(block));
  }
  Bytes host = pattern(3 * Page);
  void *locked = nullptr;
  EXPECT_OK(hsa_amd_memory_lock(host.data(), host.size(), nullptr, 0, &locked));
  EXPECT(hsa.read(locked, host.size()) == host);
  EXPECT_OK(hsa_amd_memory_unlock(host.data()));
}

void rectangle() {
  const ScopedHsa hsa;
  constexpr size_t size = 16 * Page;
  const Bytes source = pattern(size);
  char *from = hsa.pinned(size);
  char *to = allocate(hsa.vram, size);
  std::copy(source.begin(), source.end(), from);
  // The engine moves elements of 1 to 16 bytes, as the numbers allow.
  for (const uint32_t width : {13, 32}) {
    hsa.write(to, Bytes(size));
    const hsa_pitched_ptr_t fromShape{from, 128, 2048};
    const hsa_pitched_ptr_t toShape{to, 256, 4096};
    const hsa_dim3_t fromCorner{width, 2, 1};
    const hsa_dim3_t toCorner{2 * width, 3, 2};
    const hsa_dim3_t extent{width, 5, 3};
    const hsa_signal_t done = newSignal();
    EXPECT_OK(hsa_amd_memory_async_copy_rect(
        &toShape, &toCorner, &fromShape, &fromCorner, &extent, hsa.gpus[0],
        hsaHostToDevice, 0, nullptr, done));
    waitForZero(done);
    EXPECT_OK(hsa_signal_destroy(done));

    Bytes expected(size);
    for (size_t z = 0; z < extent.z; ++z)
      for (size_t y = 0; y < extent.y; ++y) {
        const auto row = [&](hsa_pitched_ptr_t shape, hsa_dim3_t corner) {
          return corner.x + (corner.y + y) * shape.pitch +
                 (corner.z + z) * shape.slice;
        };
        std::copy_n(&source[row(fromShape, fromCorner)], width,
                    &expected[row(toShape, toCorner)]);
      }
    EXPECT(hsa.read(to, size) == expected);
  }
}

hsa_amd_memory_pool_access_t cpuAccessToVram(const ScopedHsa &hsa) {
  hsa_amd_memory_pool_access_t access;
  EXPECT_OK(hsa_amd_agent_memory_pool_get_info(
      hsa.cpu, hsa.vrams[0], HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS, &access));
  return access;
}

void largeBar() {
  const ScopedHsa hsa;
  EXPECT(cpuAccessToVram(hsa) != HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED);
  char *block = allocate(hsa.vram, Page);
  hsa.write(block, pattern(Page));
  EXPECT(Bytes(block, block + Page) == pattern(Page));
}

void smallBar() {
  const ScopedHsa hsa;
  EXPECT(cpuAccessToVram(hsa) == HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED);
  char *block = allocate(hsa.vram, Page);
  EXPECT(!cpuCanRead(block));
  // It is not just the runtime's choice of protection.
  hsa.write(block, pattern(Page));
  EXPECT_OK(mprotect(block, Page, PROT_READ));
  EXPECT(Bytes(block, block + Page) != pattern(Page));
}

void peers() {
  const ScopedHsa hsa;
  EXPECT(hsa.gpus.size() > 1);
  char *previous = allocate(hsa.vram, MiB);
  hsa.write(previous, pattern(MiB));
  for (unsigned gpu = 1; gpu < hsa.gpus.size(); ++gpu) {
    const hsa_agent_t pair[] = {hsa.gpus[gpu - 1], hsa.gpus[gpu]};
    char *next = allocate(hsa.vrams[gpu], MiB);
    EXPECT_OK(hsa_amd_agents_allow_access(2, pair, nullptr, previous));
    EXPECT_OK(hsa_amd_agents_allow_access(2, pair, nullptr, next));
    const hsa_signal_t done = newSignal();
    EXPECT_OK(hsa_amd_memory_async_copy(next, pair[1], previous, pair[0], MiB,
                                        0, nullptr, done));
    waitForZero(done);
    EXPECT_OK(hsa_signal_destroy(done));
    EXPECT(hsa.read(next, MiB, gpu) == pattern(MiB));
    previous = next;
  }
}

void runsOut() {
  const ScopedHsa hsa;
  constexpr size_t mostOfIt = 40 * MiB;
  char *first = allocate(hsa.vram, mostOfIt);
  void *second = nullptr;
  EXPECT(hsa_amd_memory_pool_allocate(hsa.vrams[0], mostOfIt, 0, &second) ==
         HSA_STATUS_ERROR_OUT_OF_RESOURCES);
  allocate(hsa.vrams[1], mostOfIt);
  EXPECT_OK(hsa_amd_memory_pool_free(first));
  allocate(hsa.vram, mostOfIt);
}

void huge() {
  const ScopedHsa hsa;
  constexpr size_t size = 16 * KiB * MiB;
  constexpr size_t used = 32 * MiB;
  char *block = allocate(hsa.vram, size);
  EXPECT(storageBytes() < MiB);
  hsa.write(block + size - used, Bytes(used, 1));
  EXPECT(storageBytes() >= used);
  EXPECT_OK(hsa_amd_memory_pool_free(block));
  EXPECT(storageBytes() < MiB);
}

void many() {
  const ScopedHsa hsa;
  constexpr size_t blocks = 100'000;
  constexpr size_t buffers = blocks * Page / (2 * MiB) + 1;
  const size_t descriptors = countEntries("/proc/self/fd");
  const size_t mappings = countMappings("amdgpu-sim");
  char *last = nullptr;
  for (size_t i = 0; i < blocks; ++i)
    last = allocate(hsa.vram, Page);
  EXPECT(countEntries("/proc/self/fd") == descriptors);
  // The runtime's own mapping of each buffer, and one for the GPU.
  EXPECT(countMappings("amdgpu-sim") <= mappings + buffers + 1);
  hsa.write(last, pattern(Page));
  EXPECT(hsa.read(last, Page) == pattern(Page));
}

void useGpu() {
  const ScopedHsa hsa;
  char *block = allocate(hsa.vram, Page);
  hsa.write(block, pattern(Page));
  EXPECT(hsa.read(block, Page) == pattern(Page));
}

void restart() {
  for (int round = 0; round < 3; ++round)
    useGpu();
}

// The GPU is kept busy, so that its lock is usually held at the fork.
void forkWhileBusy() {
  const ScopedHsa hsa;
  constexpr size_t size = 8 * MiB;
  char *block = allocate(hsa.vram, size);
  char *source = hsa.pinned(size);
  const Bytes bytes = pattern(size);
  std::copy(bytes.begin(), bytes.end(), source);
  std::atomic<bool> stop = false;
  std::thread copier([&] {
    do
      hsa.copy(block, source, size);
    while (!stop);
  });
  for (int round = 0; round < 10; ++round)
    expectSuccess(startChild([&] {
      EXPECT(!cpuCanRead(block));
      EXPECT(countMappings("memfd:amdgpu-sim") == 0 && storageBytes() == 0);
      EXPECT(std::ifstream("/dev/kfd").is_open());
    }));
  stop = true;
  copier.join();
  EXPECT(hsa.read(block, size) == bytes);
}

} // namespace

int main(int, char **argv) {
  return runModes(argv, {{"copies", copies},
                         {"rectangle", rectangle},
                         {"large-bar", largeBar},
                         {"small-bar", smallBar},
                         {"peers", peers},
                         {"runs-out", runsOut},
                         {"huge", huge},
                         {"many", many},
                         {"restart", restart},
                         {"fork", forkWhileBusy}});
}
