// detect_stream_races reports the host's use of pinned memory that a pending
// copy owns, and nothing that is in order. differential/pipelines.cpp tries the
// ways of waiting at random.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// DEFINE: %{kernels} = -O1 -nogpuinc -c %S/Inputs/race_kernels.hip
// RUN: %once %t.o %hip_asan %{kernels}
// RUN: %once %t.shadow.o %hip_asan --checks=shadow -DMANAGED_FLAG %{kernels}
// RUN: %once %t.plain.o %hip_any_gpu %{kernels}
// RUN: %once %t.module %hip_asan --offload-device-only %{kernels}
// RUN: %cxx_asan -fsanitize-recover=address %s %t.o -o %t %link_hip
// RUN: %cxx_asan %s %t.shadow.o -o %t.shadow %link_hip
// RUN: %cxx %s %t.plain.o -o %t.plain %link_hip

// DEFINE: %{on} = %env_asan_opts=detect_stream_races=1:halt_on_error=0:suppress_equal_pcs=0:warn_unchecked_kernels=0
// DEFINE: %{modes} = destination source edges rows symbols not-waits implicit-waits frees broadcast \
// DEFINE:   host-functions graphs threads many flags beside-kernels kernels graph-kernels
// RUN: %{on} %run(gpus=2) %t %{modes} module %t.module signal hidden-pointers reset
// RUN: %{on} %run(gpus=2,xnack=0) %t.plain %{modes} hidden-pointers
// RUN: %{on} %run %t.shadow managed-flag kernels graph-kernels hidden-pointers
// RUN: %run %t off

// The same kernels, in one code object with a unit that has bounds checks.
// RUN: echo '__attribute__((global)) void other(int *value) { *value = 1; }' > %t.other.hip
// RUN: %hip_asan -fgpu-rdc -O1 -c -include hip/hip_runtime.h %t.other.hip -o %t.other.o
// RUN: %hip_asan -fgpu-rdc --checks=shadow -DMANAGED_FLAG %{kernels} -o %t.rdc.o
// RUN: %cxx_asan -c %s -o %t.host.o %hsa_include -D__HIP_PLATFORM_AMD__
// RUN: %hip_asan -fgpu-rdc --hip-link %t.host.o %t.rdc.o %t.other.o -o %t.mixed %link_hip
// RUN: %{on} %run %t.mixed managed-flag kernels

// This program cannot go on after a report.
// RUN: %{on} not %run %t.shadow unseen-pointer 2>&1 | FileCheck %s --check-prefix=KERNEL
// RUN: %{on} not %run %t.shadow early-read 2>&1 | FileCheck %s --check-prefix=READ
// RUN: echo interceptor_via_fun:earlyRead > %t.supp
// RUN: %env_asan_opts=detect_stream_races=1:suppressions=%t.supp %run %t.shadow early-read

// RUN: %env_asan_opts=detect_stream_races=1:halt_on_error=0 %amdgpu_asan run %if sim %{ --sim %} \
// RUN:   --report %t.json -- %t early-read changed-source 2>&1 | FileCheck %s --check-prefixes=READ,CHANGED
// RUN: %python %S/../command/Inputs/query.py %t.json 'reports.*.kind' 'reports.*.access' 'reports.*.copy.side' \
// RUN:   'reports.*.copy.size' 'reports.*.copy.frames.0.function' 'reports.*.block.offset' | FileCheck %s --check-prefix=JSON
// JSON: ["stream-race", "stream-race"]
// JSON-NEXT: [{"size": 1, "type": "read"}, {"size": null, "type": "write"}]
// JSON-NEXT: ["destination", "source"]
// JSON-NEXT: [64, 64]
// JSON-NEXT: ["hipMemcpyAsync", "hipMemcpyAsync"]
// JSON-NEXT: [9, 0]

// RUN: %env_asan_opts=detect_stream_races=1 not %amdgpu_asan run %if sim %{ --sim %} --report %t.sarif -- %t changed-source
// RUN: %python %S/../command/Inputs/query.py %t.sarif runs.0.results.0.ruleId 'runs.0.results.0.stacks.*.message.text' \
// RUN:   runs.0.results.0.properties.copy.side runs.0.results.0.locations.0.physicalLocation.region.startLine \
// RUN:   | FileCheck %s --check-prefix=SARIF
// SARIF: "stream-race"
// SARIF-NEXT: ["copy queued here", "found here", "allocated here"]
// SARIF-NEXT: "source"

#include "Inputs/hip_test.h"
#include "Inputs/race_kernels.h"

#include <csignal>
#include <functional>
#include <sys/mman.h>
#include <sys/time.h>
#include <vector>

constexpr size_t Size = 64;
constexpr bool IsRebuilt = __has_feature(address_sanitizer);

static char *gpuBytes() {
  static char *blocks[2];
  int gpu = 0;
  EXPECT_OK(hipGetDevice(&gpu));
  if (!blocks[gpu]) {
    blocks[gpu] = deviceBytes(MiB);
    EXPECT_OK(hipMemset(blocks[gpu], 7, Page));
    EXPECT_OK(hipDeviceSynchronize());
  }
  return blocks[gpu];
}

static hipStream_t theStream() {
  static hipStream_t stream = (gpuBytes(), newStream());
  return stream;
}

static void download(char *to, size_t size = Size,
                     hipStream_t stream = theStream()) {
  EXPECT_OK(
      hipMemcpyAsync(to, gpuBytes(), size, hipMemcpyDeviceToHost, stream));
}

static void upload(const char *from, size_t size = Size,
                   hipStream_t stream = theStream()) {
  EXPECT_OK(hipMemcpyAsync(gpuBytes() + Page, from, size, hipMemcpyHostToDevice,
                           stream));
}

static void finish() { EXPECT_OK(hipStreamSynchronize(theStream())); }

static char *registered(void *memory, size_t size) {
  EXPECT_OK(hipHostRegister(memory, size, hipHostRegisterPortable));
  return static_cast<char *>(memory);
}

static char *registeredBytes(size_t size) {
  return registered(std::calloc(size, 1), size);
}

// Without a rebuild, only calls such as memcpy are seen.
static char peek(const char *address) {
  volatile size_t size = 1;
  char byte = 0;
  if (IsRebuilt)
    return readByte(address);
  std::memcpy(&byte, address, size);
  return byte;
}

static void fill(char *begin, volatile size_t size = 1) {
  std::memset(begin, 1, size);
}

static void change(volatile char *address) { *address = *address + 1; }

static void expectEarlyRead(const char *address) {
  expectReport({"stream-race", "READ of size 1", "peek", "is the destination"},
               [&] { peek(address); });
}

static void expectChange() {
  expectReport({"stream-race", "by a checksum", "hipStreamSynchronize",
                "is the source", "hipMemcpy"},
               finish);
}

// Keeps the stream from running, for as long as it lives.
class Hold {
public:
  Hold() {
    *flag = 0;
    EXPECT_OK(launchKernel(raceKernels.awaitFlag, 1, theStream(), flag));
  }
  ~Hold() { __atomic_store_n(flag, 1, __ATOMIC_RELEASE); }

private:
  int *const flag = reinterpret_cast<int *>(pinnedBytes(sizeof(int)));
};

static void earlyRead() {
  __asan_set_error_report_callback(nullptr);
  volatile char *host = pinnedBytes(Size);
  download(const_cast<char *>(host));
  // READ: ERROR: AddressSanitizer: stream-race on address [[ADDR:0x[0-9a-f]+]] at pc
  // READ-NEXT: READ of size 1 at [[ADDR]] thread T0
  // READ-NEXT: #0 {{.*}} in earlyRead{{.*}}stream-races.cpp:[[@LINE+1]]
  (void)host[9];
  // READ: is the destination of an asynchronous copy that had not been waited for, queued by thread T0 here:
  // READ-NEXT: #0 {{.*}} in hipMemcpyAsync
  // READ: in earlyRead{{.*}}stream-races.cpp:[[@LINE-7]]
  // READ: [[ADDR]] is located 9 bytes inside of 64-byte region
  // READ: SUMMARY: AddressSanitizer: stream-race {{.*}}stream-races.cpp:[[@LINE-5]]
  finish();
}

static void changedSource() {
  __asan_set_error_report_callback(nullptr);
  char *host = pinnedBytes(Size), *gpu = gpuBytes();
  // SARIF-NEXT: {{^}}[[@LINE+1]]{{$}}
  EXPECT_OK(hipMemcpyAsync(gpu, host, Size, hipMemcpyHostToDevice, nullptr));
  change(host + 9);
  // CHANGED: ERROR: AddressSanitizer: stream-race on address {{.*}}, found by a checksum
  // CHANGED-NEXT: WRITE changed some of the bytes in [
  // CHANGED-NEXT: found by thread T0 here:
  // CHANGED-NEXT: #0 {{.*}} in hipDeviceSynchronize
  // CHANGED: is the source of an asynchronous copy
  // CHANGED: SUMMARY: AddressSanitizer: stream-race {{.*}}stream-races.cpp:[[@LINE-7]]
  EXPECT_OK(hipDeviceSynchronize());
}

static void off() {
  char *host = pinnedBytes(Size);
  download(host);
  EXPECT(!isPoisoned(host, Size));
  fill(host);
  finish();
}

static void destination() {
  char *other = pinnedBytes(Size);
  for (char *host : {pinnedBytes(Size), registeredBytes(Size)}) {
    download(host);
    // It is a race even if the copy has long been made.
    usleep(20000);
    expectEarlyRead(host + Size - 1);
    download(host);
    expectReport({"stream-race", "WRITE of size 1", "SUMMARY", "in fill"},
                 [&] { fill(host); });
    // Later copies may use it.
    download(host);
    download(host);
    upload(host);
    // HIP may make this one with memcpy.
    EXPECT_OK(
        hipMemcpyAsync(other, host, Size, hipMemcpyHostToHost, theStream()));
    finish();
    EXPECT_EQ(peek(host), 7);
    EXPECT(!isPoisoned(host, Size));
  }
}

static void source() {
  for (char *host : {pinnedBytes(100 * KiB), registeredBytes(100 * KiB)}) {
    upload(host, 100 * KiB);
    peek(host);
    expectReport({"stream-race", "WRITE of size 3", "fill", "is the source"},
                 [&] { fill(host + 5, 3); });
    finish();

    upload(host, 100 * KiB);
    change(host + 1);
    change(host + 99 * KiB);
    expectChange();

    // The next copy from the buffer finds it too.
    {
      const Hold hold;
      upload(host);
      change(host);
      expectReport({"by a checksum", "hipMemcpyAsync", "is the source"},
                   [&] { upload(host); });
    }
    finish();

    // The GPU may change it, before the copy and after it.
    {
      const Hold hold;
      download(host);
      upload(host, 2 * Size);
      download(host + Size);
    }
    upload(host + Page);
    EXPECT_OK(hipMemsetAsync(host + Page, 3, Size, theStream()));
    upload(host + Page);
    finish();
    upload(host + Page);
    EXPECT_OK(hipMemcpyWithStream(host + Page, gpuBytes(), Size,
                                  hipMemcpyDeviceToHost, theStream()));
  }
}

static void edges() {
  char *host = pinnedBytes(Size);
  download(host + 3, 27);
  EXPECT(!isPoisoned(host, 3) && !isPoisoned(host + 30, 2));
  fill(host, 3);
  fill(host + 30, 2);
  change(host + 2);
  change(host + 30);
  expectReport({"stream-race"}, [&] { fill(host + 29); });
  finish();

  upload(host + 3, 27);
  change(host + 2);
  change(host + 30);
  finish();
  upload(host + 3, 27);
  change(host + 29);
  expectChange();

  // The last granule of a block keeps its bound.
  for (char *scalar : {pinnedBytes(4), registeredBytes(4)}) {
    download(scalar, 4);
    expectEarlyRead(scalar + 3);
    download(scalar, 4);
    EXPECT_REFUSED(hipMemcpyAsync(scalar, gpuBytes(), 5, hipMemcpyDeviceToHost,
                                  theStream()),
                   "heap-buffer-overflow");
    download(scalar, 4);
    expectReport({"heap-buffer-overflow"}, [&] { peek(scalar + 4); });
    finish();
    EXPECT(!isPoisoned(scalar, 4) && isPoisoned(scalar + 4));
  }

  // So does the program's own poison.
  download(host);
  __asan_poison_memory_region(host + 8, 8);
  finish();
  EXPECT(isPoisoned(host + 8) && !isPoisoned(host + 16, Size - 16));
}

static void rows() {
  char *host = pinnedBytes(4 * Size);
  EXPECT_OK(hipMemcpy2DAsync(host, Size, gpuBytes(), Size, 16, 4,
                             hipMemcpyDeviceToHost, theStream()));
  fill(host + 16, Size - 16);
  expectEarlyRead(host + 3 * Size);
  finish();

  hipMemcpy3DParms params{};
  params.srcPtr = {host, Size, Size, 2};
  params.dstPtr = {gpuBytes() + Page, Size, Size, 2};
  params.extent = {16, 2, 2};
  params.kind = hipMemcpyHostToDevice;
  EXPECT_OK(hipMemcpy3DAsync(&params, theStream()));
  change(host + 16);
  finish();
  EXPECT_OK(hipMemcpy3DAsync(&params, theStream()));
  change(host + 3 * Size);
  expectChange();
}

static void symbols() {
  char *host = pinnedBytes(Size);
  EXPECT_OK(hipMemcpyToSymbolAsync(raceKernels.variable, host, Size, 0,
                                   hipMemcpyHostToDevice, theStream()));
  change(host);
  expectChange();
  EXPECT_OK(hipMemcpyFromSymbolAsync(host, raceKernels.variable, Size, 0,
                                     hipMemcpyDeviceToHost, theStream()));
  expectEarlyRead(host);
  finish();
}

static void notWaits() {
  char *host = pinnedBytes(Size), *gpu = gpuBytes();
  hipEvent_t event = nullptr;
  EXPECT_OK(hipEventCreate(&event));
  {
    const Hold hold;
    download(host);
    EXPECT_OK(hipEventRecord(event, theStream()));
    EXPECT_EQ(hipStreamQuery(theStream()), hipErrorNotReady);
    EXPECT_EQ(hipEventQuery(event), hipErrorNotReady);
    expectEarlyRead(host);
  }
  finish();
  if (!isHip6())
    return;
  download(host, Size, nullptr);
  EXPECT_OK(hipMemcpy(gpu + 2 * Page, gpu, Size, hipMemcpyDeviceToDevice));
  EXPECT_OK(hipMemset(gpu, 7, Size));
  expectEarlyRead(host);
  EXPECT_OK(hipDeviceSynchronize());
}

static void implicitWaits() {
  char *host = pinnedBytes(Size), pageable[Size];
  const auto waits = [&](hipStream_t stream, auto call) {
    *host = 0;
    download(host, Size, stream);
    EXPECT_OK(call());
    EXPECT_EQ(peek(host), 7);
  };
  waits(nullptr,
        [&] { return hipMemcpy(pageable, host, Size, hipMemcpyHostToHost); });
  waits(theStream(), [&] {
    return hipMemcpyAsync(pageable, gpuBytes(), Size, hipMemcpyDeviceToHost,
                          theStream());
  });
  char *other = deviceBytes(Size);
  waits(theStream(), [&] { return hipFree(other); });
  other = registeredBytes(Size);
  waits(theStream(), [&] { return hipHostUnregister(other); });
  std::free(other);
  hipStream_t doomed = newStream();
  waits(doomed, [&] { return hipStreamDestroy(doomed); });

  hipEvent_t start = nullptr, stop = nullptr;
  EXPECT_OK(hipEventCreate(&start) || hipEventCreate(&stop));
  EXPECT_OK(hipEventRecord(start, theStream()));
  waits(theStream(), [&] {
    EXPECT_OK(hipEventRecord(stop, theStream()));
    for (float time; hipEventElapsedTime(&time, start, stop);)
      usleep(1000);
    return hipSuccess;
  });
  waits(theStream(), [&] {
    int *flag = reinterpret_cast<int *>(gpuBytes() + 2 * Page);
    void *arguments[] = {&flag};
    return hipExtLaunchKernel(reinterpret_cast<void *>(raceKernels.raiseFlag),
                              1, 1, arguments, 0, theStream(), nullptr, stop,
                              0) ||
           hipEventSynchronize(stop);
  });
}

static void frees() {
  // hipHostFree waits for the device first.
  char *host = pinnedBytes(Size);
  upload(host);
  EXPECT_OK(hipHostFree(host));
  host = pinnedBytes(Size);
  upload(host);
  change(host);
  expectReport({"by a checksum", "hipHostFree"},
               [&] { EXPECT_OK(hipHostFree(host)); });

  host = registeredBytes(Size);
  upload(host);
  expectReport({"stream-race", "FREE at", "free", "is the source", "upload"},
               [&] { std::free(host); });
  finish();

  host = registered(mmap(nullptr, Page, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
                    Page);
  upload(host);
  // The GPU would fault if the copy were still to be made.
  usleep(300000);
  expectReport(
      {"stream-race", "FREE at", "munmap", "SUMMARY", "stream-races.cpp"},
      [&] { munmap(host, Page); });
  finish();

  // It does not wait for another device, but in HIP 5.2.
  if (!isHip6())
    return;
  host = pinnedBytes(Size);
  EXPECT_OK(hipSetDevice(1));
  upload(host, Size, nullptr);
  expectReport({"stream-race", "FREE at", "hipHostFree", "is the source"},
               [&] { EXPECT_OK(hipHostFree(host)); });
  EXPECT_OK(hipDeviceSynchronize());
  EXPECT_OK(hipSetDevice(0));
}

static void broadcast() {
  char *host = pinnedBytes(Size);
  upload(host);
  EXPECT_OK(hipSetDevice(1));
  upload(host, Size, nullptr);
  EXPECT_OK(hipDeviceSynchronize());
  EXPECT_OK(hipSetDevice(0));
  change(host);
  expectChange();
}

static void inStream(void (*function)(char *), char *host) {
  static void (*current)(char *);
  current = function;
  if (isHip6())
    EXPECT_OK(callHip(
        "hipLaunchHostFunc", theStream(),
        +[](void *data) { current(static_cast<char *>(data)); }, host));
  else
    EXPECT_OK(hipStreamAddCallback(
        theStream(),
        [](hipStream_t, hipError_t, void *data) {
          current(static_cast<char *>(data));
        },
        host, 0));
}

static void hostFunctions() {
  char *host = pinnedBytes(2 * Size);
  const auto useBoth = [](char *host) {
    EXPECT_EQ(peek(host), 7);
    change(host + Size);
  };
  {
    const Hold hold;
    for (int i = 0; i < 5; ++i) {
      download(host);
      upload(host + Size);
      inStream(useBoth, host);
    }
  }
  finish();

  // It may hold a copy back until the host is ready. Then the copy is watched.
  hipEvent_t behindFunction = nullptr;
  EXPECT_OK(hipEventCreate(&behindFunction));
  {
    const Hold hold;
    inStream([](char *) {}, host);
    EXPECT_OK(hipEventRecord(behindFunction, theStream()));
    download(host);
    upload(host + Size);
    fill(host, 2 * Size);
  }
  EXPECT_OK(hipEventSynchronize(behindFunction));
  expectEarlyRead(host);
  change(host + Size);
  expectChange();

  // It is no wait for another stream.
  static std::atomic<bool> hasRun;
  hasRun = false;
  download(host, Size, nullptr);
  expectReport({"stream-race", "peek", "is the destination"}, [&] {
    inStream([](char *host) { peek(host), hasRun = true; }, host);
    finish();
    EXPECT(hasRun);
  });
  EXPECT_OK(hipDeviceSynchronize());

  // It may wake a thread.
  hasRun = false;
  download(host);
  inStream([](char *) { hasRun = true; }, host);
  while (!hasRun)
    usleep(1000);
  EXPECT_EQ(peek(host), 7);
  finish();
}

static void graphs() {
  char *host = pinnedBytes(2 * Size);
  hipGraph_t graph = capture(theStream(), [&] {
    download(host);
    upload(host, 2 * Size);
    // Nothing runs yet.
    fill(host, 2 * Size);
  });
  hipGraphExec_t exec = instantiate(graph);
  launch(exec, theStream());
  EXPECT_EQ(peek(host), 7);
  EXPECT_OK(hipGraphLaunch(exec, theStream()));
  expectReport({"stream-race", "is the destination", "hipGraphLaunch",
                "node was set up", "download"},
               [&] { peek(host); });
  change(host + Size);
  expectChange();

  // A host node uses the memory of the copies around it, and around the graph.
  const hipHostNodeParams params = {
      [](void *host) { fill(static_cast<char *>(host), 2 * Size); }, host};
  hipGraphNode_t first = nullptr, second = nullptr;
  EXPECT_OK(hipGraphCreate(&graph, 0));
  EXPECT_OK(hipGraphAddMemcpyNode1D(&first, graph, nullptr, 0, host, gpuBytes(),
                                    Size, hipMemcpyDeviceToHost));
  EXPECT_OK(hipGraphAddHostNode(&second, graph, &first, 1, &params));
  exec = instantiate(graph);
  download(host + Size);
  EXPECT_OK(hipGraphLaunch(exec, theStream()));
  download(host);
  upload(host + Size);
  finish();
  download(host);
  expectEarlyRead(host);
  finish();

  // An event node is a way to wait. HIP 5.2 does not get that right itself.
  if (!isHip6())
    return;
  hipEvent_t event = nullptr;
  EXPECT_OK(hipEventCreate(&event) || hipGraphCreate(&graph, 0));
  EXPECT_OK(hipGraphAddEventWaitNode(&first, graph, nullptr, 0, event));
  exec = instantiate(graph);
  download(host, Size, nullptr);
  EXPECT_OK(hipEventRecord(event, nullptr));
  launch(exec, theStream());
  peek(host);
  EXPECT_OK(hipDeviceSynchronize());
}

static void threads() {
  char *host = pinnedBytes(Size);
  download(host);
  std::thread(finish).join();
  EXPECT_EQ(peek(host), 7);

  std::thread([&] { download(host); }).join();
  expectReport({"thread T0", "is the destination", "queued by thread T"},
               [&] { peek(host); });
  finish();

  // Each thread has a stream of its own, which ends with it.
  const auto wait = [] {
    EXPECT_OK(callHip("hipStreamSynchronize_spt", hipStream_t()));
  };
  download(host, Size, hipStreamPerThread);
  std::thread(wait).join();
  expectEarlyRead(host);
  download(host, Size, hipStreamPerThread);
  wait();
  EXPECT_EQ(peek(host), 7);
  std::thread([&] { download(host, Size, hipStreamPerThread); }).join();
  peek(host);
  EXPECT_OK(hipDeviceSynchronize());
}

// This would time out if a check went through all rows.
static void many() {
  constexpr size_t Rows = 100000;
  char *host = pinnedBytes(Rows * 16), *other = pinnedBytes(Size);
  EXPECT_OK(hipMemcpy2DAsync(host, 16, gpuBytes(), 8, 8, Rows,
                             hipMemcpyDeviceToHost, theStream()));
  for (size_t i = 0; i < Rows; ++i)
    fill(host + i * 16 + 8, 8);
  upload(other);
  expectEarlyRead(host + Rows * 8);
  finish();
}

static void awaitFlag(const int *flag) {
  while (!__atomic_load_n(flag, __ATOMIC_ACQUIRE))
    usleep(1000);
}

// The host may wait, or make a stream wait, through a word in memory.
static void flags() {
  char *host = pinnedBytes(2 * Size);
  int *flag = reinterpret_cast<int *>(pinnedBytes(Size));
  const auto announces = [&](auto raise) {
    *flag = 0;
    download(host);
    upload(host + Size);
    EXPECT_OK(raise());
    awaitFlag(flag);
    fill(host, 2 * Size);
    finish();
  };
  announces([&] {
    return launchKernel(raceKernels.raiseFlag, 1, theStream(), flag);
  });
  announces([&] { return hipStreamWriteValue32(theStream(), flag, 1, 0); });
  announces([&] { return hipMemsetAsync(flag, 1, 8, theStream()); });

  *flag = 0;
  EXPECT_OK(hipStreamWaitValue32(theStream(), flag, 1, hipStreamWaitValueEq,
                                 UINT32_MAX));
  upload(host);
  change(host);
  __atomic_store_n(flag, 1, __ATOMIC_RELEASE);
  finish();
  upload(host);
  change(host);
  expectChange();
}

static void managedFlag() {
  char *host = pinnedBytes(Size);
  download(host);
  EXPECT_OK(launchKernel(raceKernels.raiseManagedFlag, 1, theStream(), 1));
  awaitFlag(raceKernels.managedFlag());
  EXPECT_EQ(peek(host), 7);
  finish();
}

static void withKernelsAround(char *host, const std::function<void()> &kernel) {
  {
    const Hold hold;
    kernel();
    upload(host);
  }
  finish();
  upload(host);
  kernel();
  finish();
  {
    const Hold hold;
    kernel();
    download(host);
    kernel();
  }
  finish();
  EXPECT_EQ(peek(host), 8);
  {
    const Hold hold;
    kernel();
    download(host);
  }
  finish();
}

static void kernelsInOrder() {
  char *poisoned = pinnedBytes(2 * Size);
  __asan_poison_memory_region(poisoned + Size, Size);
  for (char *host : {pinnedBytes(Size), registeredBytes(Size), poisoned}) {
    char *pointer = host;
    // Only with XNACK can a kernel use the host's address of such memory.
    if (!IsRebuilt)
      EXPECT_OK(hipHostGetDevicePointer(out(pointer), host, 0));
    withKernelsAround(host, [&] {
      EXPECT_OK(launchKernel(raceKernels.increment, 1, theStream(), 0,
                             Span{Size, pointer}));
    });
  }
}

// Other memory is still checked, and so is a destination that kernels have used.
static void besideKernels() {
  char *used = pinnedBytes(Size), *other = pinnedBytes(Size);
  EXPECT_OK(
      launchKernel(raceKernels.increment, 1, theStream(), 0, Span{Size, used}));
  download(used);
  upload(other);
  EXPECT_OK(launchKernel(raceKernels.increment, 1, theStream(), 0,
                         Span{Size, gpuBytes() + Page}));
  expectEarlyRead(used);
  change(other);
  expectChange();
}

static void module() {
  hipModule_t module = nullptr;
  hipFunction_t increment = nullptr;
  EXPECT_OK(hipModuleLoad(&module, nextArgument()));
  EXPECT_OK(hipModuleGetFunction(&increment, module, "_Z9incrementc4Span"));
  for (const bool isPacked : {false, true}) {
    struct {
      char unused;
      Span span;
    } packed = {0, {Size, registeredBytes(Size)}};
    size_t size = sizeof packed;
    void *arguments[] = {&packed.unused, &packed.span};
    void *extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, &packed,
                     HIP_LAUNCH_PARAM_BUFFER_SIZE, &size, HIP_LAUNCH_PARAM_END};
    withKernelsAround(packed.span.begin, [&] {
      EXPECT_OK(hipModuleLaunchKernel(
          increment, 1, 1, 1, 1, 1, 1, 0, theStream(),
          isPacked ? nullptr : arguments, isPacked ? extra : nullptr));
    });
  }
  besideKernels();
}

static void kernelsInGraph() {
  char *host = pinnedBytes(Size);
  hipGraphExec_t exec = instantiate(capture(theStream(), [&] {
    EXPECT_OK(launchKernel(raceKernels.increment, 1, theStream(), 0,
                           Span{Size, host}));
  }));
  withKernelsAround(host,
                    [&] { EXPECT_OK(hipGraphLaunch(exec, theStream())); });
}

// The pointer lies beyond the bytes that are searched.
static void unseenPointer() {
  __asan_set_error_report_callback(nullptr);
  std::vector<Span> spans(Page);
  spans.back() = {Size, pinnedBytes(Size)};
  auto *table = reinterpret_cast<Span *>(gpuBytes() + 2 * Page);
  EXPECT_OK(hipMemcpy(table, spans.data(), Page * sizeof(Span),
                      hipMemcpyHostToDevice));
  {
    const Hold hold;
    EXPECT_OK(launchKernel(raceKernels.incrementThrough, 1, theStream(),
                           table + Page - 1));
    download(spans.back().begin);
  }
  // KERNEL: ERROR: AddressSanitizer: stream-race on amdgpu device 0
  // KERNEL: Hint: an asynchronous copy to this address is pending
  finish();
}

static void hiddenPointers() {
  char *table = pinnedBytes(sizeof(Span));
  for (char *place : {table, gpuBytes() + 2 * Page}) {
    const Span span = {Size, pinnedBytes(Size)};
    if (place == table)
      std::memcpy(table, &span, sizeof span);
    else
      EXPECT_OK(hipMemcpy(place, &span, sizeof span, hipMemcpyHostToDevice));
    withKernelsAround(span.begin, [&] {
      EXPECT_OK(launchKernel(raceKernels.incrementThrough, 1, theStream(),
                             reinterpret_cast<Span *>(place)));
    });
  }
}

// The handler's memset needs the lock that the interrupted call may hold.
static void signals() {
  static char *host;
  static std::atomic<int> count;
  host = pinnedBytes(512 * KiB);
  std::signal(SIGALRM, [](int) { fill(host + 256 * KiB), ++count; });
  itimerval timer = {{0, 500}, {0, 500}};
  EXPECT_OK(setitimer(ITIMER_REAL, &timer, nullptr));
  for (int i = 0; i < 20 || count < 100; ++i) {
    upload(host, 256 * KiB);
    download(host + 257 * KiB);
    finish();
  }
  timer = {};
  EXPECT_OK(setitimer(ITIMER_REAL, &timer, nullptr));
}

static void reset() {
  char *host = registeredBytes(Size);
  download(host);
  upload(pinnedBytes(Size));
  EXPECT_OK(hipDeviceReset());
  fill(host, Size);
}

int main(int, char **argv) {
  const int status = runHipModes(argv, {{"early-read", earlyRead},
                                        {"changed-source", changedSource},
                                        {"off", off},
                                        {"destination", destination},
                                        {"source", source},
                                        {"edges", edges},
                                        {"rows", rows},
                                        {"managed-flag", managedFlag},
                                        {"symbols", symbols},
                                        {"beside-kernels", besideKernels},
                                        {"graph-kernels", kernelsInGraph},
                                        {"module", module},
                                        {"unseen-pointer", unseenPointer},
                                        {"not-waits", notWaits},
                                        {"implicit-waits", implicitWaits},
                                        {"frees", frees},
                                        {"broadcast", broadcast},
                                        {"host-functions", hostFunctions},
                                        {"graphs", graphs},
                                        {"threads", threads},
                                        {"many", many},
                                        {"flags", flags},
                                        {"kernels", kernelsInOrder},
                                        {"hidden-pointers", hiddenPointers},
                                        {"signal", signals},
                                        {"reset", reset}});
  // The modes do not free their memory.
  _exit(status);
}
