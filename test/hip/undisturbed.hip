// Programs that come close to our locks, waits and canaries. None may hang,
// crash, be blamed for what is correct, or lose a report.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// RUN: %hip_asan -O2 %s -o %t %link_hip
// RUN: %hip_any_gpu %s -o %t.plain %link_hip
// DEFINE: %{checked} = %env_asan_opts=halt_on_error=0 %run(gpus=2,vram_mb=256) %t
// DEFINE: %{plain} = %env_asan_opts=halt_on_error=0:warn_unchecked_kernels=0 %run(gpus=2,xnack=0) %t.plain

// RUN: %{checked} two-bad-copies other-quarantine host-function poison-in-handler
// RUN: %{plain} host-function page-calls
// HIP 5.2 itself waits for all GPUs in hipFree.
// RUN: %if !rocm-5.2 %{ %{plain} managed-free reset-other %}
// RUN: %{plain} exit-in-handler 20000
// RUN: %{plain} exit-in-handler 31000
// RUN: %{plain} exit-in-handler 43000

#include "Inputs/hip_test.h"

#include <csignal>
#include <hip/hip_runtime.h>
#include <sys/mman.h>
#include <sys/time.h>

static __global__ void awaitThenSet(const volatile char *go, char *target) {
  while (!*go)
    __builtin_amdgcn_s_sleep(10);
  if (target)
    *target = 1;
}

static char *lowFlags() {
  char *flags = nullptr;
  EXPECT_OK(hipHostMalloc(out(flags), 2, hipHostMallocCoherent));
  flags[0] = flags[1] = 0;
  return flags;
}

static std::thread raiseSoon(volatile char *flag) {
  return std::thread([=] {
    usleep(200000);
    *flag = 1;
  });
}

// One thread of HIP runs all host functions, so a callback of ours behind the
// free would never run, and would hold up the stream that this one waits for.
static void hostFunction() {
  hipStream_t freeing = newStream(), waiting = newStream();
  char *flags = lowFlags(), *kept = poolBytes(MiB, freeing),
       *freed = poolBytes(64, freeing);
  awaitThenSet<<<1, 1, 0, freeing>>>(flags, nullptr);
  EXPECT_OK(hipFreeAsync(freed, freeing));
  awaitThenSet<<<1, 1, 0, freeing>>>(flags, flags + 1);
  // The other stream reaches the free only once the host function runs.
  EXPECT_OK(hipStreamAddCallback(
      waiting,
      [](hipStream_t, hipError_t, void *shared) {
        auto *flags = static_cast<volatile char *>(shared);
        flags[0] = 1;
        while (!flags[1])
          usleep(100);
      },
      flags, 0));
  EXPECT_OK(hipStreamSynchronize(waiting));
  EXPECT_OK(hipFreeAsync(kept, freeing));
  EXPECT_OK(hipDeviceSynchronize());
  EXPECT_EQ(flags[1], 1);
}

// The gates in front of kernels work on every GPU, and again after a reset.
// After one, HIP 5.2 waits for the stream in hipFreeAsync.
// RUN: %if !rocm-5.2 %{ %{checked} behind-free 2>&1 | FileCheck %s --implicit-check-not=ERROR %}
// CHECK: ERROR: AddressSanitizer: heap-use-after-free on amdgpu device 1
static void behindFree() {
  for (const bool isStale : {false, true})
    for (const int device : {0, 1}) {
      EXPECT_OK(hipSetDevice(device));
      EXPECT_OK(hipDeviceReset());
      hipStream_t stream = newStream();
      char *flags = lowFlags(), *block = poolBytes(64, stream);
      awaitThenSet<<<1, 1, 0, stream>>>(flags, block);
      EXPECT_OK(hipFreeAsync(block, stream));
      awaitThenSet<<<1, 1, 0, stream>>>(flags,
                                        isStale && device ? block : nullptr);
      reportsDue = 1;
      flags[0] = 1;
      EXPECT_OK(hipStreamSynchronize(stream));
    }
}

// The signal comes while the main thread holds the lock of a device's blocks.
static void poisonInHandler() {
  alignas(8) static char byLoop[64], byHandler[64];
  static std::atomic<int> signals;
  char *block = deviceBytes(64);
  std::signal(SIGALRM, [](int) {
    __asan_poison_memory_region(byHandler, sizeof byHandler);
    signals++;
  });
  ualarm(500, 500);
  while (signals < 500)
    __asan_poison_memory_region(byLoop, sizeof byLoop);
  ualarm(0, 0);
  EXPECT(isPoisoned(byHandler));
  __asan_unpoison_memory_region(byLoop, sizeof byLoop);
  __asan_unpoison_memory_region(byHandler, sizeof byHandler);
  EXPECT_OK(hipFree(block));
}

// What a handler for Ctrl-C often does.
static void exitInHandler() {
  const long delay = nextNumber();
  EXPECT_OK(hipFree(deviceBytes(1))); // HIP finishes its start-up.
  char *block = deviceBytes(4000);
  std::signal(SIGALRM, [](int) { std::exit(0); });
  ualarm(delay, 0);
  for (;;) {
    EXPECT_OK(hipFree(block));
    block = deviceBytes(4000);
    usleep(100);
  }
}

// Both come through one interceptor, yet they are two sites.
static void twoBadCopies() {
  char *block = deviceBytes(8), bytes[16] = {};
  EXPECT_REFUSED(hipMemcpy(block, bytes, 9, hipMemcpyHostToDevice),
                 "heap-buffer-overflow");
  EXPECT_REFUSED(hipMemcpy(block, bytes, 10, hipMemcpyHostToDevice),
                 "heap-buffer-overflow");
  EXPECT_OK(hipFree(block));
}

static void otherQuarantine() {
  EXPECT_OK(hipSetDevice(1));
  char *stale = deviceBytes(64);
  EXPECT_OK(hipFree(stale));
  EXPECT_OK(hipSetDevice(0));
  for (int round = 0; round < 4; ++round)
    EXPECT_OK(hipFree(deviceBytes(100 * MiB)));
  EXPECT_OK(hipSetDevice(1));
  char *fresh = deviceBytes(64);
  EXPECT_REFUSED(hipMemset(stale, 0, 64), "heap-use-after-free");
  EXPECT_OK(hipFree(fresh));
  EXPECT_OK(hipSetDevice(0));
}

// The last page of a block is also that of its canary.
static void pageCalls() {
  constexpr size_t Size = 5 * Page + 100;
  for (const int protection : {PROT_READ, PROT_NONE}) {
    char *pinned = pinnedBytes(Size), *managed = managedBytes(Size);
    EXPECT_OK(mprotect(pinned, Size, protection));
    EXPECT_OK(mprotect(managed, Size, protection));
    EXPECT_OK(hipHostFree(pinned));
    EXPECT_OK(hipFree(managed));
  }
  char *managed = managedBytes(Size);
  EXPECT_OK(madvise(managed, Size, MADV_DONTNEED));
  EXPECT_OK(hipFree(managed));
}

// The free waits for the block's GPU, and not for the current one.
static void managedFree() {
  char *flags = lowFlags(), *unused = managedBytes(100),
       *overflown = managedBytes(100);
  EXPECT_OK(hipSetDevice(1));
  awaitThenSet<<<1, 1>>>(flags, nullptr);
  EXPECT_OK(hipFree(unused));
  flags[0] = 1;
  EXPECT_OK(hipDeviceSynchronize());

  EXPECT_OK(hipSetDevice(0));
  awaitThenSet<<<1, 1>>>(flags + 1, overflown + 100);
  EXPECT_OK(hipSetDevice(1));
  std::thread raiser = raiseSoon(flags + 1);
  expectReport({"heap-buffer-overflow", "0 bytes after 100-byte region"},
               [&] { EXPECT_OK(hipFree(overflown)); });
  raiser.join();
  EXPECT_OK(hipSetDevice(0));
}

static void resetOther() {
  std::atomic<bool> done = false;
  std::thread resetter([&] {
    for (int round = 0; round < 100; ++round) {
      EXPECT_OK(hipStreamSynchronize(newStream()));
      EXPECT_OK(hipDeviceReset());
    }
    done = true;
  });
  EXPECT_OK(hipSetDevice(1));
  char *blocks[20] = {};
  for (size_t i = 0; !done; ++i) {
    char *&block = blocks[i % 20];
    const size_t size = 100 + i * 37 % 3000;
    EXPECT_OK(hipFree(block));
    block = managedBytes(size);
    std::memset(block, 1, size);
  }
  resetter.join();
  for (char *block : blocks)
    EXPECT_OK(hipFree(block));
}

int main(int, char **argv) {
  return runHipModes(argv, {{"host-function", hostFunction},
                            {"poison-in-handler", poisonInHandler},
                            {"exit-in-handler", exitInHandler},
                            {"other-quarantine", otherQuarantine},
                            {"two-bad-copies", twoBadCopies},
                            {"behind-free", behindFree},
                            {"page-calls", pageCalls},
                            {"managed-free", managedFree},
                            {"reset-other", resetOther}});
}
