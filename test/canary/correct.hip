// Canaries neither report, hang nor change a correct program.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// RUN: %hip_any_gpu %s -o %t %link_hip %link_hsa
// DEFINE: %{run} = %run(xnack=0,small_bar=1) %t
// DEFINE: %{options} = warn_unchecked_kernels=0:device_quarantine_size_mb=1
// DEFINE: %{silent} = FileCheck %s --implicit-check-not=Sanitizer
// CHECK: done:

// RUN: %env_asan_opts=%{options} %{run} exported full-use threads capture busy-stream forked 2>&1 | %{silent}
// RUN: %env_asan_opts=%{options}:device_canaries_after_kernel=1 %{run} threads capture capture-meanwhile 2>&1 | %{silent}
// RUN: %env_asan_opts=%{options}:device_redzone=0 %{run} full-use 2>&1 | %{silent}

#include "Inputs/kernels.h"

#include <sys/wait.h>
#include <thread>

static int readBack(const int *data) {
  int value = 0;
  EXPECT_OK(hipMemcpy(&value, data, sizeof(int), hipMemcpyDeviceToHost));
  return value;
}

static void expectSuccessOf(pid_t child) {
  int status = -1;
  EXPECT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
}

// The importer reads after the exporter's free. It forks before HIP starts.
static void exported() {
  int handles[2], replies[2];
  EXPECT_OK(pipe(handles) | pipe(replies));
  hipIpcMemHandle_t handle{};
  char token = 0;
  const pid_t importer = fork();
  if (!importer) {
    void *data = nullptr;
    EXPECT_EQ(read(handles[0], &handle, sizeof(handle)), sizeof(handle));
    EXPECT_OK(hipSetDevice(0));
    // hipIpcMemLazyEnablePeerAccess is 0 in HIP 5.2 and 1 in 6.3.
    if (hipIpcOpenMemHandle(&data, handle, 0) != hipSuccess)
      EXPECT_OK(hipIpcOpenMemHandle(&data, handle, 1));
    EXPECT_EQ(write(replies[1], &token, 1), 1);
    EXPECT_EQ(read(handles[0], &token, 1), 1);
    EXPECT_EQ(readBack(static_cast<int *>(data)), 42);
    storeAndWait(static_cast<int *>(data), 1);
    _exit(0);
  }
  close(replies[1]);
  int *data = deviceInts(KiB);
  storeAndWait(data, 0);
  EXPECT_OK(hipIpcGetMemHandle(&handle, data));
  EXPECT_EQ(write(handles[1], &handle, sizeof(handle)), sizeof(handle));
  EXPECT_EQ(read(replies[0], &token, 1), 1);
  EXPECT_OK(hipFree(data));
  EXPECT_EQ(write(handles[1], &token, 1), 1);
  expectSuccessOf(importer);
}

static void fullUse() {
  for (const size_t size : {1UL, 4095UL, Page, 4097UL, 300 * KiB, 2 * MiB}) {
    const std::vector<char> sent(size, 7);
    std::vector<char> received(size);
    char *device = nullptr, *host = nullptr;
    EXPECT_OK(hipMalloc(&device, size));
    EXPECT_OK(hipHostMalloc(&host, size));
    EXPECT_OK(hipMemcpy(device, sent.data(), size, hipMemcpyHostToDevice));
    EXPECT_OK(hipFree(deviceInts(1)));
    EXPECT_OK(hipMemcpy(host, device, size, hipMemcpyDeviceToHost));
    std::memcpy(received.data(), host, size);
    EXPECT(sent == received);
    if (size < MiB)
      EXPECT_OK(hipMemset(device, 0, size));
    EXPECT_OK(hipFree(device));
    EXPECT_OK(hipHostFree(host));
  }
  void *rows = nullptr;
  size_t pitch = 0;
  EXPECT_OK(hipMallocPitch(&rows, &pitch, 100, 3));
  EXPECT_OK(hipMemset(rows, 1, pitch * 3));
  EXPECT_OK(hipFree(rows));
}

// Blocks leave the quarantine while other threads verify them.
static void threads() {
  std::thread workers[3];
  for (std::thread &worker : workers)
    worker = std::thread([] {
      for (int round = 0; round < 3; round++) {
        constexpr long Count = 100 * KiB;
        int *data = deviceInts(Count);
        store<<<1, 1>>>(data, Count - 1);
        EXPECT_EQ(readBack(data + Count - 1), 42);
        EXPECT_OK(hipFree(data));
      }
    });
  for (std::thread &worker : workers)
    worker.join();
}

static void capture() {
  hipStream_t captured = nullptr, beside = nullptr;
  EXPECT_OK(hipStreamCreateWithFlags(&captured, hipStreamNonBlocking));
  EXPECT_OK(hipStreamCreateWithFlags(&beside, hipStreamNonBlocking));
  int *other = deviceInts(1);
  hipGraph_t graph = nullptr;
  EXPECT_OK(hipStreamBeginCapture(captured, hipStreamCaptureModeGlobal));
  innocent<<<1, 1, 0, captured>>>(other);
  innocent<<<1, 1, 0, beside>>>(other);
  EXPECT_OK(hipGetLastError());
  EXPECT_OK(hipStreamEndCapture(captured, &graph));
  EXPECT_OK(hipGraphDestroy(graph));

  hipStreamCaptureMode mode = hipStreamCaptureModeRelaxed;
  EXPECT_OK(hipThreadExchangeStreamCaptureMode(&mode));
  EXPECT_OK(hipStreamBeginCapture(captured, hipStreamCaptureModeRelaxed));
  int *data = deviceInts(1);
  store<<<1, 1, 0, captured>>>(data, 0);
  EXPECT_OK(hipStreamEndCapture(captured, &graph));
  EXPECT_OK(hipThreadExchangeStreamCaptureMode(&mode));
  hipGraphExec_t executable = nullptr;
  EXPECT_OK(hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
  EXPECT_OK(hipGraphLaunch(executable, captured));
  EXPECT_OK(hipDeviceSynchronize());
  EXPECT_EQ(readBack(data), 42);
}

__global__ void waitFor(const volatile int *flag) {
  while (!*flag)
    __builtin_amdgcn_s_sleep(100);
}

__global__ void signalThenWaitFor(volatile int *started,
                                  const volatile int *flag) {
  *started = 1;
  while (!*flag)
    __builtin_amdgcn_s_sleep(100);
}

// Another thread captures the stream while we still wait for its kernel.
static void captureMeanwhile() {
  volatile int *flags = nullptr;
  EXPECT_OK(hipHostMalloc(&flags, 2 * sizeof(int), hipHostMallocCoherent));
  flags[0] = flags[1] = 0;
  hipStream_t stream = nullptr;
  EXPECT_OK(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
  std::thread capturer([&] {
    while (!flags[0])
      usleep(100);
    usleep(20000);
    hipGraph_t graph = nullptr;
    EXPECT_OK(hipStreamBeginCapture(stream, hipStreamCaptureModeRelaxed));
    usleep(20000);
    EXPECT_OK(hipStreamEndCapture(stream, &graph));
    EXPECT_OK(hipGraphDestroy(graph));
    flags[1] = 1;
  });
  signalThenWaitFor<<<1, 1, 0, stream>>>(flags, flags + 1);
  capturer.join();
  EXPECT_OK(hipStreamSynchronize(stream));
}

// An allocation does not wait for a kernel, nor for the copy behind it.
// RUN: %env_asan_opts=%{options}:device_canaries_after_kernel=1:device_canary_timeout=2 \
// RUN:   %{run} busy-stream 2>&1 | FileCheck %s --check-prefix=KERNEL
// KERNEL: WARNING: AddressSanitizer: device_canaries_after_kernel has waited 2 s
// KERNEL: done: busy-stream
static void busyStream() {
  int *flag = nullptr, *result = nullptr, *data = deviceInts(16 * KiB);
  EXPECT_OK(hipHostMalloc(&flag, sizeof(int), hipHostMallocCoherent));
  EXPECT_OK(hipHostMalloc(&result, 64 * KiB));
  *flag = 0;
  hipStream_t stream = nullptr;
  EXPECT_OK(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
  waitFor<<<1, 1, 0, stream>>>(flag);
  EXPECT_OK(
      hipMemcpyAsync(result, data, 64 * KiB, hipMemcpyDeviceToHost, stream));
  int *more = deviceInts(1);
  __atomic_store_n(flag, 1, __ATOMIC_RELEASE);
  EXPECT_OK(hipFree(more));
}

// The child has no device memory to verify. It ends in the exit handler of
// main, after ours: those of ROCm are not meant for a child.
static void forked() {
  int *data = deviceInts(1);
  const pid_t child = fork();
  if (!child)
    std::exit(0); // NOLINT(concurrency-mt-unsafe)
  expectSuccessOf(child);
  EXPECT_OK(hipFree(data));
}

int main(int, char **argv) {
  static const pid_t parent = getpid();
  std::atexit([] {
    if (getpid() != parent)
      _exit(0);
  });
  return runScenarios(argv, {{"exported", exported},
                             {"full-use", fullUse},
                             {"threads", threads},
                             {"capture", capture},
                             {"capture-meanwhile", captureMeanwhile},
                             {"busy-stream", busyStream},
                             {"forked", forked}});
}
