// device_malloc_fill_byte fills every kind of new block, in a program that was
// not rebuilt, and disturbs neither canaries nor queued work.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// RUN: %cxx %s -o %t %link_hip %link_hsa
// DEFINE: %{fill} = %env_asan_opts=device_malloc_fill_byte=171
// RUN: %{fill}:device_quarantine_size_mb=1 %run %t reused 2>&1 | count 0
// RUN: %{fill} %run(gpus=2,small_bar=1) %t kinds in-order early-free captured threads hsa 2>&1 | count 0
// RUN: %{fill}:device_redzone=0:device_quarantine_size_mb=0 %run(xnack=0) %t kinds hsa 2>&1 | count 0
// RUN: not %run %t kinds 2>&1 | FileCheck %s --check-prefix=OFF
// OFF: is 0, not 0xab
// RUN: %env_asan_opts=device_malloc_fill_byte=256 not %run %t kinds 2>&1 | FileCheck %s --check-prefix=BAD
// BAD: device_malloc_fill_byte=256 is not between -1 and 255

#include "Inputs/hip_test.h"
#include "hsa_test.h"

#include <csignal>
#include <set>
#include <sys/time.h>
#include <vector>

constexpr int Filler = 171;

static void expectBytes(const void *block, size_t size, int value = Filler) {
  std::vector<unsigned char> bytes(size);
  EXPECT_OK(hipMemcpy(bytes.data(), block, size, hipMemcpyDefault));
  for (const unsigned char byte : bytes)
    EXPECT_EQ(byte, value);
}

static void expectFilledAndFree(char *block, size_t size) {
  expectBytes(block, size);
  EXPECT_OK(hipMemset(block, 1, size));
  EXPECT_OK(hipFree(block));
}

static void kinds() {
  for (const size_t size : {size_t{1}, size_t{4099}, 2 * MiB + 2})
    for (const auto make : {deviceBytes, pinnedBytes, managedBytes})
      expectFilledAndFree(make(size), size);
  char *rows = nullptr;
  size_t pitch = 0;
  EXPECT_OK(hipMallocPitch(out(rows), &pitch, 100, 3));
  expectFilledAndFree(rows, 3 * pitch);
}

// This overruns the quarantine, which then hands out its oldest blocks.
static void reused() {
  constexpr size_t Size = 200 * KiB;
  std::set<char *> seen;
  for (int round = 0; round < 30; ++round) {
    char *block = deviceBytes(Size);
    seen.insert(block);
    expectFilledAndFree(block, Size);
  }
  EXPECT(seen.size() < 30);
}

// Holds a stream up until `isOpen` is set.
static void holdUp(hipStream_t stream, std::atomic<bool> &isOpen) {
  EXPECT_OK(hipStreamAddCallback(
      stream,
      [](hipStream_t, hipError_t, void *flag) {
        while (!*static_cast<std::atomic<bool> *>(flag))
          usleep(1000);
      },
      &isOpen, 0));
}

// The pool hands the block out again while its first use is still queued.
static void inOrder() {
  keepPoolMemory();
  hipStream_t stream = newStream();
  char *saved = deviceBytes(1001);
  char *first = poolBytes(1001, stream);
  EXPECT_OK(hipMemsetAsync(first, 7, 1001, stream));
  EXPECT_OK(hipStreamSynchronize(stream));
  std::atomic<bool> isOpen = false;
  holdUp(stream, isOpen);
  EXPECT_OK(
      hipMemcpyAsync(saved, first, 1001, hipMemcpyDeviceToDevice, stream));
  EXPECT_OK(hipFreeAsync(first, stream));
  char *second = poolBytes(1001, stream);
  isOpen = true;
  EXPECT_OK(hipStreamSynchronize(stream));
  expectBytes(saved, 1001, 7);
  expectFilledAndFree(second, 1001);
  EXPECT_OK(hipFree(saved));
}

// A fill that is still queued must not land in the block's next use.
static void earlyFree() {
  hipStream_t slow = newStream();
  hipStream_t fast = newStream();
  std::atomic<bool> isOpen = false;
  holdUp(slow, isOpen);
  std::thread opener([&] {
    usleep(300000);
    isOpen = true;
  });
  EXPECT_OK(hipFree(poolBytes(1000, slow)));
  char *next = poolBytes(1000, fast);
  EXPECT_OK(hipMemsetAsync(next, 7, 1000, fast));
  opener.join();
  EXPECT_OK(hipDeviceSynchronize());
  expectBytes(next, 1000, 7);
  // A block may outlive its stream.
  EXPECT_OK(hipStreamDestroy(fast));
  EXPECT_OK(hipFree(next));
}

// Another stream's capture goes on, and gets no node from us.
static void captured() {
  hipStream_t stream = newStream();
  hipStream_t other = newStream();
  hipGraph_t graph = nullptr;
  EXPECT_OK(hipStreamBeginCapture(stream, hipStreamCaptureModeRelaxed));
  char *plain = deviceBytes(100);
  char *pooled = poolBytes(100, other);
  EXPECT_OK(hipMemsetAsync(plain, 1, 100, stream));
  EXPECT_OK(hipStreamEndCapture(stream, &graph));
  size_t nodes = 0;
  EXPECT_OK(hipGraphGetNodes(graph, nullptr, &nodes));
  EXPECT_EQ(nodes, 1);
  EXPECT_OK(hipStreamSynchronize(other));
  expectFilledAndFree(plain, 100);
  expectFilledAndFree(pooled, 100);
}

static void threads() {
  std::signal(SIGALRM, [](int) {});
  const itimerval often{{0, 1000}, {0, 1000}};
  const itimerval never{};
  EXPECT_OK(setitimer(ITIMER_REAL, &often, nullptr));
  const auto churn = [](int device) {
    EXPECT_OK(hipSetDevice(device));
    for (size_t size = 1000; size < 1020; ++size)
      expectFilledAndFree(deviceBytes(size), size);
  };
  std::thread other(churn, 1);
  churn(0);
  other.join();
  EXPECT_OK(setitimer(ITIMER_REAL, &never, nullptr));
}

static void throughHsa() {
  const ScopedHsa hsa;
  char *host = hsa.pinned(1001);
  char *device = allocate(hsa.vram, 1001);
  EXPECT_EQ(host[1000], static_cast<char>(Filler));
  host[1000] = 0;
  EXPECT_OK(hsa_memory_copy(host, device, 1001));
  EXPECT_EQ(host[1000], static_cast<char>(Filler));
  release(host);
  release(device);
}

int main(int /*argc*/, char **argv) {
  return runModes(argv, {{"kinds", kinds},
                         {"reused", reused},
                         {"in-order", inOrder},
                         {"early-free", earlyFree},
                         {"captured", captured},
                         {"threads", threads},
                         {"hsa", throughHsa}});
}
