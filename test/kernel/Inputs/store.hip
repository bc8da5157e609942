// A program with one kernel that may overflow, launched and awaited in many
// ways.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "../../../lib/asan_device/asan_mailbox.h"
#include "kernel_test.h"

#include <hip/hip_ext.h>
#include <hsa/hsa.h>
#include <sanitizer/asan_interface.h>

#include <array>
#include <random>
#include <thread>

constexpr int Size = 10;
static int *data;

template <int Copy = 0> __global__ void store(int *data, int index) {
  data[index] = 42;
}

// A site reports once, so each case of a run takes another copy.
static auto nextStore() {
  static const std::array Copies = {store<0>, store<1>, store<2>, store<3>,
                                    store<4>, store<5>, store<6>};
  static size_t next;
  return Copies.at(next++);
}

__global__ void other(int *data, int index) {
  data[index + 1] = 43;
  data[0] = 44;
}

__global__ void storeEverywhere(int *data) {
  data[Size + threadIdx.x] = 1;
  data[-1 - static_cast<int>(threadIdx.x)] = 2;
}

__global__ void awaitHost(const volatile int *go) {
  while (!*go)
    __builtin_amdgcn_s_sleep(100);
}

__global__ void dawdle() {
  for (int i = 0; i < 300; ++i)
    __builtin_amdgcn_s_sleep(1);
}

static void overflow(hipStream_t stream = nullptr) {
  nextStore()<<<1, 1, 0, stream>>>(data, Size);
}

static hipStream_t newStream() {
  hipStream_t stream;
  EXPECT_OK(hipStreamCreate(&stream));
  return stream;
}

static hipEvent_t eventAfterOverflow() {
  hipEvent_t event;
  EXPECT_OK(hipEventCreate(&event));
  overflow();
  EXPECT_OK(hipEventRecord(event));
  return event;
}

static void waits() {
  const char *how = nextArgument();
  hipStream_t stream = newStream();
  int host[Size];
  if (is(how, "event")) {
    EXPECT_OK(hipEventSynchronize(eventAfterOverflow()));
  } else if (is(how, "event-query")) {
    for (hipEvent_t event = eventAfterOverflow(); hipEventQuery(event);) {
    }
  } else {
    overflow(stream);
    if (is(how, "device"))
      finish();
    if (is(how, "stream"))
      EXPECT_OK(hipStreamSynchronize(stream));
    if (is(how, "copy"))
      EXPECT_OK(hipMemcpy(host, data, sizeof host, hipMemcpyDeviceToHost));
    if (is(how, "free"))
      EXPECT_OK(hipFree(data));
    while (is(how, "stream-query") && hipStreamQuery(stream)) {
    }
  }
  say("returned");
}

static void spin() {
  hsa_signal_t never;
  EXPECT_OK(hsa_signal_create(1, 0, nullptr, &never));
  overflow();
  while (hsa_signal_load_scacquire(never)) {
  }
}

// The kernel is not the latest of its name when it reports.
static void amongOthers() {
  int *go = pinned(1);
  awaitHost<<<1, 1>>>(go);
  store<<<1, 1>>>(data, 0);
  std::thread([] { overflow(); }).join();
  store<<<1, 1>>>(data, 1);
  __atomic_store_n(go, 1, __ATOMIC_RELEASE);
  finish();
}

static void graph() {
  hipStream_t stream = newStream();
  hipGraph_t graph;
  hipGraphExec_t exec;
  EXPECT_OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  overflow(stream);
  EXPECT_OK(hipStreamEndCapture(stream, &graph));
  EXPECT_OK(hipGraphInstantiate(&exec, graph, nullptr, nullptr, 0));
  EXPECT_OK(hipGraphLaunch(exec, stream));
  finish();
}

extern "C" hipError_t hipLaunchKernel_spt(const void *, dim3, dim3, void **,
                                          size_t, hipStream_t);

static void launchBy() {
  const char *how = nextArgument();
  int index = Size;
  void *args[] = {&data, &index};
  void *stub = reinterpret_cast<void *>(nextStore());
  if (is(how, "hipLaunchKernel_spt"))
    EXPECT_OK(hipLaunchKernel_spt(stub, 1, 1, args, 0, nullptr));
  if (is(how, "hipExtLaunchKernel"))
    EXPECT_OK(
        hipExtLaunchKernel(stub, 1, 1, args, 0, nullptr, nullptr, nullptr, 0));
  if (is(how, "hipLaunchByPtr")) {
    EXPECT_OK(hipConfigureCall(1, 1));
    EXPECT_OK(hipSetupArgument(&data, sizeof data, 0));
    EXPECT_OK(hipSetupArgument(&index, sizeof index, sizeof data));
    EXPECT_OK(hipLaunchByPtr(stub));
  }
  if (is(how, "hipExtLaunchMultiKernelMultiDevice")) {
    hipLaunchParams launch = {stub, 1, 1, args, 0, newStream()};
    EXPECT_OK(hipExtLaunchMultiKernelMultiDevice(&launch, 1, 0));
  }
  finish();
}

static void correct() {
  store<<<1, 1>>>(data, Size - 1);
  finish();
  int last = 0;
  EXPECT_OK(hipMemcpy(&last, data + Size - 1, sizeof last, hipMemcpyDefault));
  EXPECT_EQ(last, 42);
  // What we ask HIP at a launch leaves the launch's own error in place.
  store<<<1, 5000>>>(data, 0);
  EXPECT(hipGetLastError() != hipSuccess);
#if HIP_VERSION_MAJOR < 7 // It takes any pointer for a function, and crashes.
  EXPECT_EQ(hipLaunchKernel(&data, 1, 1, nullptr, 0, nullptr),
            hipErrorInvalidDeviceFunction);
#endif
  say("correct");
}

static void goesOn() {
  other<<<1, 1>>>(data, Size);
  finish();
  int first = 0;
  EXPECT_OK(hipMemcpy(&first, data, sizeof first, hipMemcpyDefault));
  EXPECT_EQ(first, 44);
  say("went on");
}

static void callback() {
  __asan_set_error_report_callback([](const char *report) {
    finish();
    std::fprintf(stderr, "callback: %s, offset %td, %s\n",
                 __asan_get_report_description(),
                 static_cast<int *>(__asan_get_report_address()) - data,
                 std::strstr(report, "SUMMARY") ? "whole" : "cut");
  });
}

// What a wild write could leave in the mailbox.
extern "C" __device__ __asan::KernelControl ASAN_KERNEL_CONTROL;

using Record = __asan::KernelErrorRecord;

__device__ __asan::KernelMailbox *mailbox() {
  return reinterpret_cast<__asan::KernelMailbox *>(ASAN_KERNEL_CONTROL.mailbox);
}

__global__ void post(const Record *records, unsigned count) {
  for (unsigned i = 0; i < count; ++i)
    mailbox()->records[i] = records[i];
  __atomic_fetch_add(&mailbox()->published, 1, __ATOMIC_RELEASE);
}

static void garble() {
  constexpr unsigned Count = 60;
  auto *records = pinned<Record>(Count);
  std::mt19937_64 random(1);
  for (unsigned i = 0; i < Count; ++i) {
    // Noise, zeros, and addresses that mean something.
    const auto base = reinterpret_cast<uint64_t>(data);
    uint64_t words[sizeof(Record) / sizeof(uint64_t)];
    for (uint64_t &word : words)
      word = std::array{random(), uint64_t{0}, base + random() % 64,
                        random() >> 17}[random() % 4];
    std::memcpy(&records[i], words, sizeof words);
    records[i].site += i * Page;
    records[i].state = Record::kReady;
    records[i].is_fatal = false;
  }
  post<<<1, 1>>>(records, Count);
  finish();
  say("survived");
}

__global__ void takeAllRecords() {
  for (Record &record : mailbox()->records)
    record.site = 1;
}

// The last workgroup has the index that the first one needs.
__global__ void together(volatile int *indices, int *data) {
  constexpr unsigned Rounds = 2;
  for (unsigned round = 0; round < Rounds; ++round) {
    if (blockIdx.x == gridDim.x - 1)
      indices[round] = Size / Rounds;
    __ockl_grid_sync();
  }
  if (blockIdx.x == 0)
    data[indices[0] + indices[1]] = 1;
}

static void cooperative() {
  int *indices = pinned(2);
  void *args[] = {&indices, &data};
  EXPECT_OK(hipLaunchCooperativeKernel(reinterpret_cast<void *>(together), 3, 1,
                                       args, 0, nullptr));
  finish();
}

int main(int /*argc*/, char **argv) {
  data = onDevice(Size);
  return runModes(
      argv,
      {{"wait", waits},
       {"spin", spin},
       {"among-others", amongOthers},
       {"graph", graph},
       {"launch-by", launchBy},
       {"correct", correct},
       {"goes-on", goesOn},
       {"callback", callback},
       {"garble", garble},
       {"cooperative", cooperative},
       {"crowd", [] { takeAllRecords<<<1, 1>>>(); }},
       {"overflow", [] { overflow(); }},
       {"dawdle", [] { dawdle<<<1, 1>>>(); }},
       {"endless", [] { awaitHost<<<1, 1>>>(pinned(1)); }},
       {"everywhere", [] { storeEverywhere<<<40, 256>>>(data); }},
       {"finish", finish},
       {"second-gpu",
        [] {
          EXPECT_OK(hipSetDevice(1));
          data = onDevice(Size);
        }},
       {"fork", [] { expectSuccess(startChild([] { free(malloc(1)); })); }}});
}
