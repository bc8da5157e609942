// Stream-ordered and managed memory.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// RUN: %cxx_asan %s -o %t %link_hip
// RUN: %cxx %s -o %t.plain %link_hip
// DEFINE: %{modes} = released reuse threads not-before early-reuse other-stream managed extents
// RUN: %recover %run %t %{modes} %if rocm-5.2 %{ out-of-order %}
// RUN: %recover %run(xnack=0,small_bar=1) %t.plain %{modes} %if rocm-5.2 %{ out-of-order %}

#include "Inputs/hip_test.h"
#include "on_threads.h"

#include <sys/mman.h>

// Holds a stream until it is opened.
class Gate {
public:
  explicit Gate(hipStream_t stream) : stream(stream) {
    EXPECT_OK(hipStreamAddCallback(stream, wait, this, 0));
  }

  void open() {
    isOpen = true;
    EXPECT_OK(hipStreamSynchronize(stream));
  }

private:
  static void wait(hipStream_t, hipError_t, void *gate) {
    while (!static_cast<Gate *>(gate)->isOpen)
      usleep(100);
  }

  hipStream_t stream;
  std::atomic<bool> isOpen{false};
};

// Made first: later streams share their hardware queues, and so their gates.
static hipStream_t stream, other;

// By default, the pool gives the block back at the next wait.
static void released() {
  char *block = poolBytes(100, stream);
  EXPECT_OK(hipFreeAsync(block, stream));
  EXPECT_OK(hipStreamSynchronize(stream));
  EXPECT_REFUSED(hipMemset(block, 0, 1), "heap-use-after-free", "freed by",
                 " in hipFreeAsync ", " in hipMallocAsync ");
}

static void reuse() {
  useLimitedPool();
  keepPoolMemory();
  char *first = poolBytes(1000, stream);
  EXPECT(isPoisoned(first - 1) && isPoisoned(first + 1000));
  EXPECT_OK(hipFreeAsync(first, stream));
  // Any way of waiting will do.
  hipEvent_t event = nullptr;
  EXPECT_OK(hipEventCreate(&event));
  EXPECT_OK(hipEventRecord(event, stream));
  EXPECT_OK(hipEventSynchronize(event));
  EXPECT(isPoisoned(first));
  EXPECT_REFUSED(hipMemset(first, 0, 1), "heap-use-after-free", "1000-byte",
                 " in hipFreeAsync ");

  for (const size_t size : {901, 1000, 950}) {
    char *block = poolBytes(size, stream);
    EXPECT_EQ(block, first);
    EXPECT(!isPoisoned(block, size) && isPoisoned(block + size));
    EXPECT_OK(hipMemsetAsync(block, 1, size, stream));
    EXPECT_REFUSED(hipMemsetAsync(block, 1, size + 1, stream),
                   "heap-buffer-overflow",
                   "0 bytes after " + std::to_string(size) + "-byte region");
    size_t told = 0;
    EXPECT_OK(hipMemPtrGetInfo(block, &told));
    EXPECT_EQ(told, size);
    EXPECT_OK(size == 950 ? hipFree(block) : hipFreeAsync(block, stream));
    EXPECT_OK(hipDeviceSynchronize());
    EXPECT(isPoisoned(block));
  }
}

static void threads() {
  onThreads(3, [](int number) {
    hipStream_t own = newStream();
    for (int round = 0; round < 40; ++round) {
      const size_t size = 2000 + (round * 37 + number * 11) % 200;
      const char mark = static_cast<char>(round + number);
      char *block = poolBytes(size, own);
      char last = 0;
      EXPECT_OK(hipMemsetAsync(block, mark, size, own));
      EXPECT_OK(hipMemcpyAsync(&last, block + size - 1, 1,
                               hipMemcpyDeviceToHost, own));
      EXPECT_OK(hipFreeAsync(block, own));
      EXPECT_OK(hipStreamSynchronize(own));
      EXPECT_EQ(last, mark);
      EXPECT_OK(hipFree(managedBytes(size)));
    }
  });
}

static void notBefore() {
  char *block = poolBytes(5000, stream);
  Gate gate(stream);
  EXPECT_OK(hipFreeAsync(block, stream));
  EXPECT(!isPoisoned(block, 5000));
  // In its own stream, though, these come after the free.
  EXPECT_REFUSED(hipMemsetAsync(block, 0, 1, stream), "heap-use-after-free",
                 " in hipFreeAsync ");
  EXPECT_REFUSED(hipFreeAsync(block, stream), "attempting double-free");
  gate.open();
  EXPECT(isPoisoned(block));
}

// The pool reuses a block while its last owners' work still waits.
static void earlyReuse() {
  char *first = poolBytes(9000, stream);
  char *seen = pinnedBytes(1);
  EXPECT_OK(hipMemsetAsync(first, 3, 9000, stream));
  EXPECT_OK(hipStreamSynchronize(stream));
  Gate gate(stream);
  EXPECT_OK(hipMemcpyAsync(seen, first + 8999, 1, hipMemcpyDefault, stream));
  // HIP 6.3 would wait for the gate in a second free.
  for (size_t size = isHip6() ? 8790 : 8900; size > 8780; size -= 10) {
    EXPECT_OK(hipFreeAsync(first, stream));
    EXPECT_EQ(poolBytes(size, stream), first);
  }
  EXPECT(!isPoisoned(first, 9000));
  EXPECT_REFUSED(hipMemsetAsync(first, 0, 8791, stream),
                 "0 bytes after 8790-byte region");
  gate.open();
  EXPECT_EQ(*seen, 3);
  EXPECT(!isPoisoned(first, 8790) && isPoisoned(first + 8790));
}

// HIP reuses a block in the stream that allocated it, even while another stream
// has yet to pass its free. HIP 6.3 would wait for the gate in the second free.
static void outOfOrder() {
  char *block = poolBytes(40000, other);
  Gate gate(stream);
  EXPECT_OK(hipFreeAsync(block, stream));
  EXPECT_EQ(poolBytes(39000, other), block);
  EXPECT_OK(hipFreeAsync(block, other));
  EXPECT_OK(hipStreamSynchronize(other));
  EXPECT(!isPoisoned(block, 40000));
  gate.open();
  EXPECT(isPoisoned(block));
}

// A host function may wait for another stream, which a free must not hold up.
static void otherStream() {
  char *block = poolBytes(20000, other);
  Gate gate(stream);
  EXPECT_OK(hipFreeAsync(block, other));
  EXPECT_OK(hipStreamSynchronize(other));
  EXPECT(isPoisoned(block));
  gate.open();
}

// A free that is still due must not invalidate a capture of its stream.
// RUN: %run %t.plain free-before-capture failed-captures
static void freeBeforeCapture() {
  char *block = poolBytes(30000, stream), *target = deviceBytes(8);
  Gate gate(stream);
  EXPECT_OK(hipFreeAsync(block, stream));
  capture(stream, [&] { EXPECT_OK(hipMemsetAsync(target, 0, 8, stream)); });
  gate.open();
  EXPECT(isPoisoned(block));
}

// Nothing here waits for the free's stream. We must look at it ourselves, which
// we do not while a capture is open.
static void expectFreesNoticed() {
  char *target = deviceBytes(8), *block = poolBytes(50000, stream);
  EXPECT_OK(hipFreeAsync(block, stream));
  for (int tries = 0; tries < 5000 && !isPoisoned(block); ++tries) {
    usleep(1000);
    EXPECT_OK(hipMemsetAsync(target, 0, 8, other));
  }
  EXPECT(isPoisoned(block));
}

static void failedCaptures() {
  char *target = deviceBytes(8);
  hipGraph_t graph = nullptr;
  hipStream_t doomed = newStream();
  // HIP 5.2 refuses the free too, but lets the capture go on.
  EXPECT_OK(hipStreamBeginCapture(doomed, hipStreamCaptureModeGlobal));
  EXPECT_EQ(hipFree(target), hipErrorStreamCaptureUnsupported);
  EXPECT_EQ(hipStreamEndCapture(doomed, &graph),
            isHip6() ? hipErrorStreamCaptureInvalidated : hipSuccess);
  expectFreesNoticed();

  // This capture outlives its failed end, so the bad set only becomes a node.
  doomed = newStream();
  EXPECT_OK(hipStreamBeginCapture(doomed, hipStreamCaptureModeThreadLocal));
  std::thread([&] {
    EXPECT_EQ(hipStreamEndCapture(doomed, &graph),
              hipErrorStreamCaptureWrongThread);
  }).join();
  __asan_poison_memory_region(target, 8);
  EXPECT_OK(hipMemsetAsync(target, 0, 8, doomed));
  __asan_unpoison_memory_region(target, 8);
  EXPECT_OK(hipStreamEndCapture(doomed, &graph));
  expectFreesNoticed();
}

// With a pool in use, HIP 5.2 itself hangs in hipStreamDestroy.
// RUN: %if !rocm-5.2 %{ %run %t.plain abandoned-captures %}
static void abandonedCaptures() {
  hipStream_t doomed = newStream();
  EXPECT_OK(hipStreamBeginCapture(doomed, hipStreamCaptureModeRelaxed));
  EXPECT_OK(hipStreamDestroy(doomed));
  expectFreesNoticed();

  EXPECT_OK(hipStreamBeginCapture(other, hipStreamCaptureModeRelaxed));
  EXPECT_OK(hipDeviceReset());
  stream = newStream();
  other = newStream();
  expectFreesNoticed();
}

// Without SVM, HIP takes managed memory from HSA's host pool.
// RUN: %if !rocm-5.2 %{ %recover HSA_USE_SVM=0 %run(xnack=0) %t managed %}
static void managed() {
  for (const size_t size : {size_t{100}, Page, 2 * MiB}) {
    char *block = managedBytes(size);
    EXPECT_EQ(reinterpret_cast<uintptr_t>(block) % Page, 0);
    EXPECT(isPoisoned(block - 1) && isPoisoned(block + size));
    EXPECT_OK(hipMemset(block, 9, size));
    EXPECT_EQ(block[size - 1], 9);
    EXPECT_REFUSED(hipMemset(block, 0, size + 1), "heap-buffer-overflow",
                   "0 bytes after " + std::to_string(size) + "-byte region",
                   " in hipMallocManaged ");
    EXPECT_OK(hipFree(block));
    EXPECT_REFUSED(hipMemset(block, 0, 1), "heap-use-after-free",
                   " in hipFree ");
  }
}

// The padding does not show.
// RUN: %run_bare %t.plain extents
static void extents() {
  char *block = managedBytes(100);
  void *base = nullptr;
  size_t size = 0;
  EXPECT_OK(hipMemGetAddressRange(&base, &size, block + 5));
  EXPECT(base == block && size == 100);
  base = nullptr;
  size = 0;
  hipPointer_attribute names[] = {HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR,
                                  HIP_POINTER_ATTRIBUTE_RANGE_SIZE};
  void *values[] = {&base, &size};
  EXPECT_OK(hipDrvPointerGetAttributes(2, names, values, block));
  EXPECT(base == block && size == 100);
  size = 0;
  EXPECT_OK(hipPointerGetAttribute(&size, names[1], block));
  EXPECT_EQ(size, 100);
  hipPointerAttribute_t attributes{};
  EXPECT_OK(hipPointerGetAttributes(&attributes, block));
  EXPECT(attributes.devicePointer == block && attributes.isManaged);
  EXPECT_OK(hipStreamAttachMemAsync(stream, block, 100, hipMemAttachSingle));
  EXPECT_OK(hipMemAdvise(block, 100, hipMemAdviseSetReadMostly, 0));
  EXPECT_OK(hipMemPrefetchAsync(block, 100, 0, stream));
  EXPECT_EQ(hipMemPrefetchAsync(block, 101, 0, stream), hipErrorInvalidValue);
  EXPECT_OK(hipFree(block));
  EXPECT_EQ(hipMallocManaged(out(block), SIZE_MAX - 100, hipMemAttachGlobal),
            hipErrorOutOfMemory);
}

// RUN: not %run %t host-use 2>&1 | FileCheck %s --check-prefix=HOST
// RUN: not %run %t.plain host-use 2>&1 | FileCheck %s --check-prefix=HOST
static void hostUse() {
  char *block = managedBytes(100);
  EXPECT_OK(hipFree(block));
  __asan_set_error_report_callback(nullptr);
  readByte(block + 3);
}
// HOST: ERROR: AddressSanitizer: heap-use-after-free
// HOST-NEXT: READ of
// HOST: is located 3 bytes inside of 100-byte region
// HOST-NEXT: freed by thread T0 here:
// HOST-NEXT: #0 {{.*}} in hipFree
// HOST: The region comes from hipMallocManaged.

// Leaving the quarantine gives the addresses back, with no poison.
// RUN: %env_asan_opts=device_quarantine_size_mb=1 %run %t evicted
static void evicted() {
  char *first = managedBytes(600 * KiB);
  char *second = managedBytes(600 * KiB);
  EXPECT_OK(hipFree(first));
  EXPECT(isPoisoned(first) && msync(first, 1, MS_ASYNC) == 0);
  EXPECT_OK(hipFree(second));
  EXPECT(!isPoisoned(first - Page, 600 * KiB) && msync(first, 1, MS_ASYNC));
}

int main(int, char **argv) {
  stream = newStream();
  other = newStream();
  return runHipModes(argv, {{"released", released},
                            {"reuse", reuse},
                            {"threads", threads},
                            {"not-before", notBefore},
                            {"early-reuse", earlyReuse},
                            {"other-stream", otherStream},
                            {"out-of-order", outOfOrder},
                            {"free-before-capture", freeBeforeCapture},
                            {"failed-captures", failedCaptures},
                            {"abandoned-captures", abandonedCaptures},
                            {"managed", managed},
                            {"extents", extents},
                            {"host-use", hostUse},
                            {"evicted", evicted}});
}
