// HIP under load, over a long run, and when the calls that we add to its own fail.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// RUN: %hip_asan -O1 -fsanitize-recover=address %s -o %t %rocr_shim %link_hip
// RUN: %run %t threads %if long %{ 2000 %} %else %{ 20 %} 2>&1 | count 0
// RUN: %env_asan_opts=device_canaries=1:device_quarantine_size_mb=1 %run(small_bar=1) %t threads %if long %{ 1000 %} %else %{ 10 %} 2>&1 | count 0
// RUN: %env_asan_opts=device_canaries=1 %run %t failing-calls %if long %{ 1 %} %else %{ 2 %} 2>&1 | FileCheck %s -check-prefix=FAILED -implicit-check-not=SUMMARY

// The quarantines are small, so that they are full from the start.
// RUN: %env_asan_opts=halt_on_error=0:quarantine_size_mb=1:device_quarantine_size_mb=1 \
// RUN:   %run %t long-run %if long %{ 20000 %} %else %{ 1200 %} 2>&1 | FileCheck %s -implicit-check-not=ERROR
// CHECK: ERROR: AddressSanitizer: heap-buffer-overflow on amdgpu device
// CHECK: resident KiB:

#include "channel.h"
#include "on_threads.h"
#include "rocr_shim.h"
#include "test_program.h"

#include <hip/hip_runtime.h>

#include <dlfcn.h>
#include <execinfo.h>
#include <sanitizer/allocator_interface.h>

__global__ void store(int *where, int value) { *where = value; }

static void useBlock(hipStream_t stream, int count, int index) {
  int *block = nullptr, result = -1;
  EXPECT_OK(hipMalloc(&block, count * sizeof(int)));
  store<<<1, 1, 0, stream>>>(block + count - 1, count);
  store<<<1, 1, 0, stream>>>(block + index, count);
  EXPECT_OK(hipMemcpyAsync(&result, block + count - 1, sizeof result,
                           hipMemcpyDeviceToHost, stream));
  EXPECT_OK(hipStreamSynchronize(stream));
  EXPECT_EQ(result, count);
  EXPECT_OK(hipFree(block));
}

static void threads() {
  const long rounds = nextNumber();
  onThreads(8, [&](int thread) {
    hipStream_t stream = nullptr;
    EXPECT_OK(hipStreamCreate(&stream));
    for (int round = 0; round < rounds; ++round)
      useBlock(stream, 1 + thread * round * 97 % 50000, 0);
    EXPECT_OK(hipStreamDestroy(stream));
  });
}

// ASan returns free memory to the system at its own pace.
static size_t settledBytes() {
  __sanitizer_purge_allocator();
  return residentBytes();
}

// Each round adds to the history and the launch log, and repeats a report.
static void longRun() {
  const long usual = nextNumber();
  size_t afterUsual = 0;
  for (long round = 1; round <= 10 * usual; ++round) {
    const int count = 1 + static_cast<int>(round % 3000);
    useBlock(nullptr, count, count);
    if (round == usual)
      afterUsual = settledBytes();
  }
  const size_t atEnd = settledBytes();
  printf("resident KiB: %zu, and after ten times as long %zu\n",
         afterUsual / KiB, atEnd / KiB);
  // The size classes of the host's allocator take a while to reach their peaks.
  EXPECT(atEnd < afterUsual + 4 * MiB);
}

// HIP does not survive the failure of its own calls. They come from a library,
// either directly or through the interceptor of the same name.
static bool isOurOwnCall(const char *function) {
  if (is(function, "hsa_init") || is(function, "hsa_shut_down"))
    return false; // Their interceptors leave no frame.
  void *frames[16];
  const int count = backtrace(frames, std::size(frames));
  Dl_info executable{}, frame{};
  dladdr(reinterpret_cast<void *>(isOurOwnCall), &executable);
  const auto isInExecutable = [&](int i) {
    return i < count && dladdr(frames[i], &frame) &&
           frame.dli_fbase == executable.dli_fbase;
  };
  // Nor can a checked kernel run if we fail to set its code object up, for which
  // we must have learnt of the host's memory pool.
  if (is(function, "hsa_iterate_agents") ||
      is(function, "hsa_amd_agent_iterate_memory_pools") ||
      is(function, "hsa_agent_get_info"))
    return false;
  for (int i = 0; i < count; ++i)
    if (isInExecutable(i) && frame.dli_sname &&
        strstr(frame.dli_sname, "hsa_executable_"))
      return false;
  int i = 0;
  while (isInExecutable(i))
    ++i;
  while (!isInExecutable(i) && i < count && strstr(frame.dli_fname, "shim"))
    ++i;
  const int first = i;
  for (; isInExecutable(i); ++i)
    if (frame.dli_sname && strstr(frame.dli_sname, function))
      return false;
  return i > first;
}

static std::atomic<long> callsBeforeFailure;

// FAILED: failed {{[5-9]|[1-9][0-9]+}} calls
static void failingCalls() {
  shim::setHook([](const char *function) {
    constexpr uint32_t Error = 0x1000;
    if (isOurOwnCall(function) && callsBeforeFailure-- == 0)
      shim::fail(function, -1, 1, Error);
  });
  // Some calls are made only once, so each turn is a new process.
  Channel channel;
  const long stride = nextNumber();
  long turn = 0;
  for (bool failedOne = true; failedOne; ++turn) {
    expectSuccess(startChild([&] {
      callsBeforeFailure = turn * stride;
      useBlock(nullptr, 100, 0);
      __sanitizer_purge_allocator();
      send(channel.ends[0], callsBeforeFailure < 0);
      exit(EXIT_SUCCESS);
    }));
    failedOne = receive<bool>(channel.ends[1]);
  }
  printf("failed %ld calls\n", turn - 1);
}

int main(int, char **argv) {
  return runModes(argv, {{"threads", threads},
                         {"long-run", longRun},
                         {"failing-calls", failingCalls}});
}
