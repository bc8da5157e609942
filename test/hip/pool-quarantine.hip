// HIP's pools do not reuse a freed block at once, and answer as if they did.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// RUN: %hip_asan -O2 %s -o %t %link_hip
// RUN: %recover %run %t stale while-running behind-event plain-free
// RUN: %env_asan_opts=device_quarantine_size_mb=1 %run(gpus=2) %t evicted
// RUN: %run(vram_mb=1024,gpus=2) %t destroyed peer full

// RUN: %hip_any_gpu -O1 %s -o %t.plain %link_hip
// RUN: %run_bare %t.plain statistics > %t.bare
// RUN: %run %t.plain statistics | diff %t.bare -

// RUN: not %amdgpu_asan run %if sim %{ --sim %} --report=%t.json -- %t unexpected
// RUN: FileCheck %s < %t.json
// CHECK-DAG: "freed_in": "stream 0x
// CHECK-DAG: "used_in": "the null stream of HIP device 0"

#include "Inputs/busy_stream.h"
#include "on_threads.h"

#include <set>
#include <vector>

static hipStream_t stream, other;

static std::string nameOf(hipStream_t of) {
  char text[40];
  std::snprintf(text, sizeof text, "stream 0x%012zx.",
                reinterpret_cast<size_t>(of));
  return text;
}

__global__ void store(char *block) { *block = 1; }

__global__ void storeNext(char *block) { block[1] = 1; }

static void stale() {
  char *old = poolBytes(256, stream);
  EXPECT_OK(hipFreeAsync(old, stream));
  EXPECT(poolBytes(256, stream) != old);
  EXPECT_OK(hipStreamSynchronize(stream));
  EXPECT_REFUSED(hipMemsetAsync(old, 0, 1, other), "heap-use-after-free",
                 "freed in " + nameOf(stream), "used in " + nameOf(other));
  expectReport({"heap-use-after-free on amdgpu", "freed in " + nameOf(stream),
                "runs in " + nameOf(other)},
               [&] {
                 store<<<1, 1, 0, other>>>(old);
                 EXPECT_OK(hipStreamSynchronize(other));
               });
}

__global__ void storeLate(char *block, volatile char *flags) {
  flags[0] = 1;
  while (!flags[1])
    __builtin_amdgcn_s_sleep(8);
  block[threadIdx.x] = 1;
}

// The free comes after the kernel has started.
static void whileRunning() {
  char *old = poolBytes(256, stream);
  volatile char *flags = pinnedBytes(2);
  flags[0] = flags[1] = 0;
  EXPECT_OK(hipStreamSynchronize(stream));
  storeLate<<<1, 1, 0, other>>>(old, flags);
  while (!flags[0])
    usleep(100);
  EXPECT_OK(hipFreeAsync(old, stream));
  EXPECT_OK(hipMemsetAsync(poolBytes(256, stream), 0, 256, stream));
  EXPECT_OK(hipStreamSynchronize(stream));
  expectReport({"heap-use-after-free on amdgpu", " in storeLate"}, [&] {
    flags[1] = 1;
    EXPECT_OK(hipStreamSynchronize(other));
  });
}

// The kernel waits for a free that its stream has yet to reach.
static void behindEvent() {
  char *old = poolBytes(256, stream);
  hipEvent_t freed = nullptr;
  EXPECT_OK(hipEventCreate(&freed));
  BusyStream busy(stream);
  EXPECT_OK(hipFreeAsync(old, stream));
  EXPECT_OK(hipEventRecord(freed, stream));
  EXPECT_OK(hipStreamWaitEvent(other, freed, 0));
  storeNext<<<1, 1, 0, other>>>(old);
  expectReport({"heap-use-after-free on amdgpu", " in storeNext"}, [&] {
    busy.letGo();
    EXPECT_OK(hipStreamSynchronize(other));
  });
}

static void plainFree() {
  char *old = poolBytes(300, stream);
  EXPECT_OK(hipFree(old));
  EXPECT(poolBytes(300, stream) != old);
  EXPECT_REFUSED(hipMemset(old, 0, 1), "heap-use-after-free", " in hipFree ");
  EXPECT_REFUSED(hipFreeAsync(old, stream), "attempting double-free");
}

static void unexpected() {
  __asan_set_error_report_callback(nullptr);
  char *old = poolBytes(8, stream);
  EXPECT_OK(hipFreeAsync(old, stream));
  EXPECT_OK(hipStreamSynchronize(stream));
  store<<<1, 1>>>(old);
  EXPECT_OK(hipDeviceSynchronize());
}

// Blocks go back in time, and are good for their next use.
static void evicted() {
  onThreads(2, [](int device) {
    EXPECT_OK(hipSetDevice(device));
    hipStream_t own = newStream();
    std::set<char *> seen;
    for (int round = 0; round < 40; ++round) {
      char *block = poolBytes(200 * KiB, own);
      seen.insert(block);
      store<<<1, 1, 0, own>>>(block);
      EXPECT_OK(hipFreeAsync(block, own));
    }
    EXPECT_OK(hipStreamSynchronize(own));
    EXPECT(seen.size() >= 4 && seen.size() < 30);
  });
}

// What fits without the quarantine fits with it.
static void full() {
  const auto fillQuarantine = [] {
    for (int round = 0; round < 12; ++round)
      EXPECT_OK(hipFreeAsync(poolBytes(30 * MiB, stream), stream));
    EXPECT_OK(hipStreamSynchronize(stream));
  };
  fillQuarantine();
  EXPECT_OK(hipFree(deviceBytes(800 * MiB)));
  fillQuarantine();
  // No held block is large enough for these.
  std::vector<char *> blocks(13);
  for (char *&block : blocks)
    block = poolBytes(62 * MiB, stream);
  for (char *block : blocks)
    EXPECT_OK(hipFreeAsync(block, stream));
  fillQuarantine();
  EXPECT_OK(hipGetLastError());
}

static size_t freeBytes() {
  size_t free = 0, total = 0;
  EXPECT_OK(hipMemGetInfo(&free, &total));
  return free;
}

static void destroyed() {
  const size_t before = freeBytes();
  hipMemPool_t pool = newPool();
  for (int round = 0; round < 5; ++round)
    EXPECT_OK(hipFreeAsync(bytesFrom(pool, 30 * MiB, stream), stream));
  EXPECT_OK(hipStreamSynchronize(stream));
  EXPECT_OK(hipMemPoolDestroy(pool));
  EXPECT(freeBytes() + 30 * MiB > before);
}

// The room is made on the pool's device, and not on the stream's.
static void peer() {
  hipMemPool_t pool = nullptr;
  EXPECT_OK(hipDeviceGetDefaultMemPool(&pool, 1));
  EXPECT_OK(hipSetDevice(1));
  hipStream_t own = newStream();
  for (int round = 0; round < 8; ++round)
    EXPECT_OK(hipFreeAsync(poolBytes(30 * MiB, own), own));
  EXPECT_OK(hipStreamSynchronize(own));
  EXPECT_OK(hipSetDevice(0));
  char *large = bytesFrom(pool, 850 * MiB, stream);
  EXPECT(large);
  EXPECT_OK(hipFreeAsync(large, stream));
}

static void statistics() {
  for (uint64_t threshold : {uint64_t{0}, UINT64_MAX}) {
    hipMemPool_t pool = newPool();
    EXPECT_OK(hipMemPoolSetAttribute(pool, hipMemPoolAttrReleaseThreshold,
                                     &threshold));
    const auto show = [&](const char *when) {
      std::printf("%s:", when);
      for (const auto name :
           {hipMemPoolAttrUsedMemCurrent, hipMemPoolAttrUsedMemHigh,
            hipMemPoolAttrReservedMemCurrent, hipMemPoolAttrReservedMemHigh})
        std::printf(" %zu", attribute(pool, name));
      std::printf("\n");
    };
    char *kept = bytesFrom(pool, 8 * MiB, stream);
    for (int round = 0; round < 20; ++round)
      EXPECT_OK(hipFreeAsync(bytesFrom(pool, 4 * MiB, stream), stream));
    show("queued");
    EXPECT_OK(hipStreamSynchronize(stream));
    show("waited");
    char *larger = bytesFrom(pool, 6 * MiB, stream);
    show("larger");
    EXPECT_OK(hipFreeAsync(larger, stream));
    EXPECT_OK(hipFreeAsync(kept, stream));
    EXPECT_OK(hipStreamSynchronize(stream));
    EXPECT_OK(hipMemPoolTrimTo(pool, 0));
    show("trimmed");
  }
}

int main(int, char **argv) {
  stream = newStream();
  other = newStream();
  return runHipModes(argv, {{"stale", stale},
                            {"while-running", whileRunning},
                            {"behind-event", behindEvent},
                            {"plain-free", plainFree},
                            {"unexpected", unexpected},
                            {"evicted", evicted},
                            {"full", full},
                            {"destroyed", destroyed},
                            {"peer", peer},
                            {"statistics", statistics}});
}
