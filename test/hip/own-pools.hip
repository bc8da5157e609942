// The pieces of the program's own pools are checked like blocks.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// RUN: %hip_asan -O2 %for_any_mode --offload-arch=gfx1030 %s -o %t %link_hip
// DEFINE: %{modes} = bounds odd-pointers frees poison nested misuse queued reused captured empty destroyed-stream
// RUN: %recover %run %t %{modes} host
// RUN: %run %t null-stream
// RUN: %run %t many-streams
// RUN: %recover %run(arch=gfx1030,small_bar=1) %t %{modes} many %if long %{ 1000000 %} %else %{ 50000 %}
// RUN: %run(gpus=2,xnack=0) %t churn %if long %{ 5000 %} %else %{ 150 %}

// RUN: %env_asan_opts=detect_device_leaks=1 not %run %t leak 2>&1 | FileCheck %s

#include "Inputs/busy_stream.h"
#include "on_threads.h"

#include <sanitizer/amdgpu_asan_interface.h>

#include <csignal>
#include <random>
#include <sys/time.h>
#include <vector>

static hipStream_t stream, other;

// A site reports once, so each case has its own.
template <int Case> __global__ void store(int *piece, long index) {
  piece[index] = 1;
}

template <int Case> __global__ void fill(volatile char *piece, size_t size) {
  for (size_t i = threadIdx.x; i < size; i += blockDim.x)
    piece[i] = 1;
}

template <int Case = 0> static void storeIn(void *piece, long index) {
  store<Case><<<1, 1, 0, stream>>>(static_cast<int *>(piece), index);
}

static void wait() { EXPECT_OK(hipStreamSynchronize(stream)); }

#define EXPECT_REPORT(statement, ...)                                          \
  expectReport({__VA_ARGS__}, [&] {                                            \
    statement;                                                                 \
    wait();                                                                    \
  })

static char *newSlab(size_t size, char *(*allocate)(size_t) = deviceBytes) {
  char *slab = allocate(size);
  __amdgpu_asan_pool_add(slab, size);
  return slab;
}

__attribute__((noinline)) static char *newPiece(char *piece, size_t size) {
  __amdgpu_asan_pool_alloc(piece, size);
  return piece;
}

// These pieces are there before the first kernel, and so before the table.
static void bounds() {
  char *slab = newSlab(8 * Page);
  char *first = newPiece(slab, 100), *second = newPiece(slab + 100, 36);
  char *large = newPiece(slab + 136, 3 * Page),
       *last = newPiece(large + 3 * Page, 7);
  storeIn(first, 24);
  storeIn(second, 0);
  fill<0><<<1, 64, 0, stream>>>(large, 3 * Page);
  EXPECT_OK(hipMemset(second, 0, 36));
  wait();
  EXPECT_REPORT(storeIn<1>(first, 25), "heap-buffer-overflow on amdgpu",
                "0 bytes after 100-byte region", " in newPiece",
                "a piece of one of the program's pools", "live 36-byte region");
  EXPECT_REPORT((fill<1><<<1, 64, 0, stream>>>(large, 3 * Page + 1)),
                "0 bytes after 12288-byte region");
  EXPECT_REPORT(storeIn<2>(large, -10), "40 bytes before 12288-byte region");
  // A pointer into the middle is only held to the bytes that are handed out.
  EXPECT_REPORT(storeIn<3>(last + 3, 1), "0 bytes after 7-byte region");
  EXPECT_REPORT(storeIn<4>(second + 34, 0), "heap-buffer-overflow");
  EXPECT_REFUSED(hipMemset(first, 0, 101), "heap-buffer-overflow",
                 "0 bytes after 100-byte region", " in newPiece");
  EXPECT_REFUSED(hipMemcpy(first, second + 1, 36, hipMemcpyDefault), "READ",
                 "0 bytes after 36-byte region");
  EXPECT_REFUSED(hipMemset(last + 20, 0, 1), "13 bytes after 7-byte region");
}

static void oddPointers() {
  char *slab = newSlab(Page);
  newPiece(slab, 40);
  char *single = newPiece(slab + 40, 4), *array = newPiece(slab + 44, 40);
  storeIn(single, -1); // The end of the piece below.
  storeIn(array - 4, 1);
  storeIn(array + 40, -1);
  storeIn(array - 400, 100);
  __amdgpu_asan_pool_alloc(array, 0);
  __amdgpu_asan_pool_free(array);
  __amdgpu_asan_pool_free(nullptr);
  storeIn(array, 9);
  wait();
}

static void frees() {
  char *slab = newSlab(Page), *piece = newPiece(slab + 64, 200);
  __amdgpu_asan_pool_free(piece);
  EXPECT_REPORT(storeIn<5>(piece, 2), "heap-use-after-free on amdgpu",
                "8 bytes inside of 200-byte region", "freed by", " in frees",
                "previously allocated", " in newPiece");
  EXPECT_REPORT(__amdgpu_asan_pool_free(piece), "attempting double-free");
  // What a smaller piece leaves of it is still known as freed.
  newPiece(piece + 8, 16);
  EXPECT_REFUSED(hipMemset(piece + 24, 0, 1), "heap-use-after-free",
                 "200-byte");
  EXPECT_REPORT(__amdgpu_asan_pool_free(piece + 12), "not malloc()-ed",
                "4 bytes inside of 16-byte region");
  EXPECT_OK(hipFree(slab));
  EXPECT_REPORT(storeIn<6>(piece + 8, 0), "heap-use-after-free", "4096-byte",
                " in hipFree ");
}

static void poison() {
  char *slab = newSlab(Page), *piece = newPiece(slab + 64, 64);
  __asan_poison_memory_region(piece + 32, 32);
  storeIn(piece, 7);
  EXPECT_REPORT(storeIn<7>(piece, 8), "use-after-poison", "64-byte region");
  __amdgpu_asan_pool_free(piece);
  __asan_poison_memory_region(newPiece(piece, 64), 8);
  storeIn(piece, 8);
  wait();
}

static void nested() {
  char *outer = newPiece(newSlab(4 * Page) + 256, Page);
  __amdgpu_asan_pool_add(outer, 1024);
  char *first = newPiece(outer, 16), *second = newPiece(outer + 16, 24);
  EXPECT_REPORT(storeIn<8>(first, 4), "0 bytes after 16-byte region");
  EXPECT_OK(hipMemset(outer + 1024, 0, Page - 1024));
  __amdgpu_asan_pool_remove(outer);
  EXPECT_OK(hipMemset(outer, 0, Page));
  __amdgpu_asan_pool_add(outer + 16, 2048);
  newPiece(second, 24);
  __amdgpu_asan_pool_free(outer);
  EXPECT_REPORT(storeIn<9>(second, 0), "heap-use-after-free",
                "16 bytes inside of 4096-byte region");
  __amdgpu_asan_pool_remove(outer - 256);
  storeIn(outer - 256, Page - 1);
  EXPECT_OK(hipMemset(outer - 256, 0, 4 * Page));
  wait();
}

static void misuse() {
  char *block = deviceBytes(1000);
  __amdgpu_asan_pool_add(block, 500);
  char *piece = newPiece(block + 100, 50);
#define EXPECT_MISUSE(call, ...)                                               \
  EXPECT_REPORT(__amdgpu_asan_pool_##call, "bad-pool-call", __VA_ARGS__)
  EXPECT_MISUSE(add(block + 500, 0), "has no bytes");
  EXPECT_MISUSE(add(block + 500, 501), "one live block", "after 1000-byte");
  EXPECT_MISUSE(add(block + 500, SIZE_MAX), "one live block");
  EXPECT_MISUSE(add(block + 400, 200), "overlaps another", "is a slab");
  EXPECT_MISUSE(add(piece, 51), "leaves the piece", "after 50-byte");
  EXPECT_MISUSE(remove(block + 1), "no slab starts there");
  EXPECT_MISUSE(alloc(block + 500, 1), "lies in no slab");
  EXPECT_MISUSE(alloc(block + 490, 11), "leaves its slab", "after 500-byte");
  EXPECT_MISUSE(alloc(block + 90, 11), "overlaps a live one", " in newPiece");
  EXPECT_MISUSE(free(block + 200), "no live piece starts there");
  // None of them has changed anything.
  EXPECT_OK(hipMemset(piece, 0, 50));
  EXPECT_OK(hipMemset(block + 500, 0, 500));
  EXPECT_REFUSED(hipMemset(block + 90, 0, 1), "10 bytes before 50-byte");
}

static void queued() {
  char *piece = newPiece(newSlab(Page), 64);
  BusyStream busy(stream);
  storeIn(piece, 15);
  __amdgpu_asan_pool_free_async(piece, stream);
  EXPECT_REFUSED(hipMemsetAsync(piece, 0, 1, stream), "heap-use-after-free",
                 "freed in stream", "used in stream");
  expectReport({"attempting double-free"},
               [&] { __amdgpu_asan_pool_free_async(piece, stream); });
  storeIn<10>(piece, 1);
  EXPECT_REPORT(busy.letGo(), "heap-use-after-free on amdgpu",
                "4 bytes inside of 64-byte region");
}

// The bytes get new uses, in two streams, while the first use is still queued.
static void reused() {
  char *slab = newSlab(Page), *old = newPiece(slab, 400);
  newPiece(slab + 400, 8);
  BusyStream busy(stream);
  storeIn(old, 0);
  storeIn(old, 50);
  storeIn(old, 99);
  __amdgpu_asan_pool_free_async(old, stream);
  __amdgpu_asan_pool_alloc_async(slab + 200, 8, other);
  __amdgpu_asan_pool_free_async(slab + 200, other);
  EXPECT_OK(hipStreamSynchronize(other));
  __amdgpu_asan_pool_alloc_async(slab, 40, stream);
  EXPECT_REFUSED(hipMemsetAsync(slab, 0, 41, stream), "after 40-byte region");
  storeIn(slab, 9);
  storeIn<11>(slab, 10);
  __amdgpu_asan_pool_free_async(slab, stream);
  EXPECT_REPORT(busy.letGo(), "heap-buffer-overflow on amdgpu",
                "0 bytes after 40-byte region");
  EXPECT(isPoisoned(slab) && isPoisoned(slab + 200) && isPoisoned(slab + 399));
}

static void captured() {
  char *slab = newSlab(Page);
  hipGraphExec_t exec = instantiate(capture(stream, [&] {
    for (const size_t size : {400, 40}) {
      __amdgpu_asan_pool_alloc_async(slab, size, stream);
      EXPECT_OK(hipMemsetAsync(slab, 0, size, stream));
      storeIn(slab, static_cast<long>(size / sizeof(int)) - 1);
      __amdgpu_asan_pool_free_async(slab, stream);
    }
  }));
  EXPECT_OK(hipMemsetAsync(slab, 0, 40, stream));
  launch(exec, stream);
  launch(exec, stream);
}

// A bump allocator gives a piece of no bytes the address of the next.
static void empty() {
  char *slab = newSlab(Page);
  newPiece(slab, 0);
  for (int round = 0; round < 2; ++round)
    __amdgpu_asan_pool_free(newPiece(slab, 64));
  __amdgpu_asan_pool_free(slab);
  EXPECT_REFUSED(hipMemset(slab, 0, 1), "heap-use-after-free");

  __amdgpu_asan_pool_add(newPiece(slab, 64), 64);
  newPiece(slab, 0);
  __amdgpu_asan_pool_remove(slab);
  __amdgpu_asan_pool_free(slab);
  EXPECT_REFUSED(hipMemset(slab, 0, 2), "heap-use-after-free");
}

static void nullStream() {
  // A fifth stream would share a queue with another, and wait for its work.
  EXPECT_OK(hipStreamDestroy(stream));
  EXPECT_OK(hipStreamDestroy(other));
  hipStream_t blocking = nullptr, second = nullptr;
  EXPECT_OK(hipStreamCreate(&blocking));
  EXPECT_OK(hipStreamCreate(&second));
  char *slab = newSlab(Page), *block = poolBytes(4, blocking);
  EXPECT_OK(hipDeviceSynchronize());

  // Frees in a blocking stream come after the null stream's work.
  BusyStream busy(nullptr);
  store<0><<<1, 1>>>(reinterpret_cast<int *>(newPiece(slab, 4)), 0);
  store<0><<<1, 1>>>(reinterpret_cast<int *>(block), 0);
  __amdgpu_asan_pool_free_async(slab, blocking);
  EXPECT_OK(hipFreeAsync(block, blocking));
  EXPECT(!isPoisoned(slab) && !isPoisoned(block));
  busy.letGo();
  EXPECT_OK(hipDeviceSynchronize());
  EXPECT(isPoisoned(slab) && isPoisoned(block));

  // A free in the null stream does not make one stream wait for another.
  int *flag = reinterpret_cast<int *>(pinnedBytes(4));
  *flag = 0;
  awaitFlag<<<1, 1, 0, blocking>>>(reinterpret_cast<char *>(flag));
  __amdgpu_asan_pool_free_async(newPiece(slab, 4), nullptr);
  store<0><<<1, 1, 0, second>>>(flag, 0);
  EXPECT_OK(hipDeviceSynchronize());
  EXPECT(isPoisoned(slab));
}

// A call looks at only some of the events of busy streams. A free that its
// stream has passed must still take effect within a few calls.
static void manyStreams() {
  constexpr size_t Streams = 40, Size = 64;
  char *slab = newSlab(Page);
  hipStream_t early = newStream();
  BusyStream first(early);
  __amdgpu_asan_pool_free_async(newPiece(slab, Size), early);
  // An event or a kernel behind the free would make it take effect by itself.
  char *passed = pinnedBytes(sizeof(int));
  *passed = 0;
  EXPECT_OK(hipStreamWriteValue32(early, passed, 1, 0));
  hipEvent_t never = nullptr;
  EXPECT_OK(hipEventCreate(&never));
  hipStream_t held = newStream();
  BusyStream second(held);
  EXPECT_OK(hipEventRecord(never, held));
  for (size_t i = 1; i <= Streams; ++i) {
    hipStream_t waiting = newStream();
    EXPECT_OK(hipStreamWaitEvent(waiting, never, 0));
    __amdgpu_asan_pool_free_async(newPiece(slab + i * Size, Size), waiting);
  }
  first.letGo();
  while (!readByte(passed)) {
  }
  for (size_t call = 0; call < Streams / 8; ++call)
    EXPECT_OK(hipMemsetAsync(slab + Page - 1, 0, 0, held));
  EXPECT(isPoisoned(slab) && !isPoisoned(slab + Size, Streams * Size));
  second.letGo();
  EXPECT_OK(hipDeviceSynchronize());
}

static void destroyedStream() {
  char *piece = newPiece(newSlab(Page), 64);
  hipStream_t gone = newStream();
  EXPECT_OK(hipStreamDestroy(gone));
  __amdgpu_asan_pool_free_async(piece, gone);
  EXPECT_OK(hipDeviceSynchronize());
  EXPECT(isPoisoned(piece));
}

static void host() {
  char *piece = newPiece(newSlab(Page, pinnedBytes) + 16, 13);
  std::memset(piece, 0, 13);
  const volatile size_t tooMany = 14;
  EXPECT_REPORT(std::memset(piece, 0, tooMany), "heap-buffer-overflow",
                "0 bytes after 13-byte region", " in newPiece");
}

static void many() {
  constexpr size_t Size = 24;
  const size_t count = nextNumber();
  char *slab = newSlab(count * Size);
  for (size_t i = 0; i < count; ++i)
    newPiece(slab + i * Size, Size);
  char *middle = slab + count / 2 * Size;
  storeIn(middle, 5);
  EXPECT_REPORT(storeIn<12>(middle, 6), "0 bytes after 24-byte region");
  for (size_t i = 0; i < count; ++i)
    __amdgpu_asan_pool_free(slab + i * Size);
  EXPECT_REPORT(storeIn<13>(middle, 0), "heap-use-after-free", "24-byte");
}

// Each round cuts the slab anew, while earlier rounds' kernels run.
static void churnOn(int number, long rounds) {
  constexpr size_t Size = 2 * Page;
  EXPECT_OK(hipSetDevice(number % 2));
  hipStream_t own = newStream();
  char *slab = newSlab(Size);
  std::minstd_rand random(number + 1);
  for (long round = 0; round < rounds; ++round) {
    std::vector<char *> pieces;
    for (size_t at = random() % 64, size; at < Size; at += size) {
      size = std::min<size_t>(1 + random() % (1 << random() % 14), Size - at);
      __amdgpu_asan_pool_alloc_async(slab + at, size, own);
      pieces.push_back(slab + at);
      if (random() % 4 == 0)
        fill<0><<<1, 64, 0, own>>>(slab + at, size);
    }
    for (char *piece : pieces)
      __amdgpu_asan_pool_free_async(piece, own);
    if (random() % 16 == 0) {
      EXPECT_OK(hipStreamSynchronize(own));
      EXPECT(isPoisoned(slab + Size / 2, 64));
    }
  }
  EXPECT_OK(hipStreamSynchronize(own));
}

static void churn() {
  static char *marked = newPiece(newSlab(Page), 64);
  std::signal(SIGALRM, [](int) { __asan_poison_memory_region(marked, 8); });
  itimerval often = {{0, 2000}, {0, 2000}};
  EXPECT_OK(setitimer(ITIMER_REAL, &often, nullptr));
  const long rounds = nextNumber();
  onThreads(4, [&](int number) { churnOn(number, rounds); });
  often = {};
  EXPECT_OK(setitimer(ITIMER_REAL, &often, nullptr));
}

static void leak() {
  __asan_set_error_report_callback(nullptr);
  char *slab = newSlab(Page), *ended = newSlab(Page);
  __amdgpu_asan_pool_free(newPiece(slab, 10));
  newPiece(ended, 20);
  EXPECT_OK(hipFree(ended));
  // CHECK:      Direct leak of 30 byte(s) in 1 object(s) allocated from:
  // CHECK-NEXT: #0 {{.*}} in __amdgpu_asan_pool_alloc
  // CHECK:      in leak() {{.*}}own-pools.hip:[[@LINE+2]]
  // CHECK:      SUMMARY: AddressSanitizer: 4126 byte(s) leaked in 2 allocation(s).
  EXPECT(newPiece(slab + 64, 30));
}

int main(int, char **argv) {
  stream = newStream();
  other = newStream();
  return runHipModes(argv, {{"bounds", bounds},
                            {"odd-pointers", oddPointers},
                            {"frees", frees},
                            {"poison", poison},
                            {"nested", nested},
                            {"misuse", misuse},
                            {"queued", queued},
                            {"reused", reused},
                            {"captured", captured},
                            {"empty", empty},
                            {"null-stream", nullStream},
                            {"many-streams", manyStreams},
                            {"destroyed-stream", destroyedStream},
                            {"host", host},
                            {"many", many},
                            {"churn", churn},
                            {"leak", leak}});
}
