// Pools, copies, and the limits and costs of memory.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// REQUIRES: sim
// RUN: %cxx -std=c++17 %s -o %t %link_hsa
// RUN: %run_bare %t copies rectangle large-bar restart fork 2>&1 | count 0
// RUN: %run_bare(xnack=0) %t copies rectangle 2>&1 | count 0
// RUN: %run_bare(small_bar=1) %t copies small-bar 2>&1 | count 0
// RUN: %run_bare(gpus=8) %t peers 2>&1 | count 0
// RUN: %run_bare(gpus=2,small_bar=1,xnack=0) %t peers 2>&1 | count 0
// RUN: %run_bare(gpus=2,vram_mb=64) %t runs-out
// RUN: %run_bare(vram_mb=20000) %t huge many 2>&1 | count 0

#include "Inputs/process.h"
#include "Inputs/runtime.h"

#include <sys/mman.h>

#include <atomic>
#include <thread>

namespace {

void copies() {
  const Runtime hsa;
  for (const size_t size : {size_t{1}, page + 1, 9 * mib + 3}) {
    uint8_t *block = hsa.vram(size + 1);
    hsa.write(block + 1, pattern(size));
    EXPECT(hsa.read(block + 1, size) == pattern(size));
    OK(hsa_amd_memory_pool_free(block));
  }
  Bytes host = pattern(3 * page);
  void *locked = nullptr;
  OK(hsa_amd_memory_lock(host.data(), host.size(), nullptr, 0, &locked));
  EXPECT(hsa.read(locked, host.size()) == host);
  OK(hsa_amd_memory_unlock(host.data()));
}

void rectangle() {
  const Runtime hsa;
  constexpr size_t size = 16 * page;
  const Bytes source = pattern(size);
  uint8_t *from = hsa.pinned(size);
  uint8_t *to = hsa.vram(size);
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
    OK(hsa_amd_memory_async_copy_rect(&toShape, &toCorner, &fromShape,
                                      &fromCorner, &extent, hsa.gpus[0].agent,
                                      hsaHostToDevice, 0, nullptr, done));
    waitForZero(done);
    OK(hsa_signal_destroy(done));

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

hsa_amd_memory_pool_access_t cpuAccessToVram(const Runtime &hsa) {
  hsa_amd_memory_pool_access_t access;
  OK(hsa_amd_agent_memory_pool_get_info(hsa.cpu.agent, hsa.gpus[0].pool,
                                        HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS,
                                        &access));
  return access;
}

void largeBar() {
  const Runtime hsa;
  EXPECT(cpuAccessToVram(hsa) != HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED);
  uint8_t *block = hsa.vram(page);
  hsa.write(block, pattern(page));
  EXPECT(Bytes(block, block + page) == pattern(page));
}

void smallBar() {
  const Runtime hsa;
  EXPECT(cpuAccessToVram(hsa) == HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED);
  uint8_t *block = hsa.vram(page);
  EXPECT(!cpuCanRead(block));
  // It is not just the runtime's choice of protection.
  hsa.write(block, pattern(page));
  OK(mprotect(block, page, PROT_READ));
  EXPECT(Bytes(block, block + page) != pattern(page));
}

void peers() {
  const Runtime hsa;
  EXPECT(hsa.gpus.size() > 1);
  uint8_t *previous = hsa.vram(mib);
  hsa.write(previous, pattern(mib));
  for (unsigned gpu = 1; gpu < hsa.gpus.size(); ++gpu) {
    const hsa_agent_t pair[] = {hsa.gpus[gpu - 1].agent, hsa.gpus[gpu].agent};
    uint8_t *next = hsa.vram(mib, gpu);
    OK(hsa_amd_agents_allow_access(2, pair, nullptr, previous));
    OK(hsa_amd_agents_allow_access(2, pair, nullptr, next));
    const hsa_signal_t done = newSignal();
    OK(hsa_amd_memory_async_copy(next, pair[1], previous, pair[0], mib, 0,
                                 nullptr, done));
    waitForZero(done);
    OK(hsa_signal_destroy(done));
    EXPECT(hsa.read(next, mib, gpu) == pattern(mib));
    previous = next;
  }
}

void runsOut() {
  const Runtime hsa;
  constexpr size_t mostOfIt = 40 * mib;
  uint8_t *first = hsa.vram(mostOfIt);
  void *second = nullptr;
  EXPECT(hsa_amd_memory_pool_allocate(hsa.gpus[0].pool, mostOfIt, 0, &second) ==
         HSA_STATUS_ERROR_OUT_OF_RESOURCES);
  hsa.vram(mostOfIt, 1);
  OK(hsa_amd_memory_pool_free(first));
  hsa.vram(mostOfIt);
}

void huge() {
  const Runtime hsa;
  constexpr size_t size = 16 * kib * mib;
  constexpr size_t used = 32 * mib;
  uint8_t *block = hsa.vram(size);
  EXPECT(storageBytes() < mib);
  hsa.write(block + size - used, Bytes(used, 1));
  EXPECT(storageBytes() >= used);
  OK(hsa_amd_memory_pool_free(block));
  EXPECT(storageBytes() < mib);
}

void many() {
  const Runtime hsa;
  constexpr size_t blocks = 100'000;
  constexpr size_t buffers = blocks * page / (2 * mib) + 1;
  const size_t descriptors = countEntries("/proc/self/fd");
  const size_t mappings = countMappings("amdgpu-sim");
  uint8_t *last = nullptr;
  for (size_t i = 0; i < blocks; ++i)
    last = hsa.vram(page);
  EXPECT(countEntries("/proc/self/fd") == descriptors);
  // The runtime's own mapping of each buffer, and one for the GPU.
  EXPECT(countMappings("amdgpu-sim") <= mappings + buffers + 1);
  hsa.write(last, pattern(page));
  EXPECT(hsa.read(last, page) == pattern(page));
}

void useGpu() {
  const Runtime hsa;
  uint8_t *block = hsa.vram(page);
  hsa.write(block, pattern(page));
  EXPECT(hsa.read(block, page) == pattern(page));
}

void restart() {
  for (int round = 0; round < 3; ++round)
    useGpu();
}

// The GPU is kept busy, so that its lock is usually held at the fork.
void forkWhileBusy() {
  const Runtime hsa;
  constexpr size_t size = 8 * mib;
  uint8_t *block = hsa.vram(size);
  uint8_t *source = hsa.pinned(size);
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

int main(int argc, char **argv) {
  return runModes(argc, argv,
                  {{"copies", copies},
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
