// A kernel's report shows its launch, and names the application's block.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// RUN: %hip_asan -O2 %for_any_mode %s -o %t %link_hip %link_hsa
// RUN: %env_asan_opts=halt_on_error=0 %amdgpu_asan run %if sim %{ --sim %} --report %t.json -- \
// RUN:   %t arguments lanes spelling graph internal 2>&1 | FileCheck %s --implicit-check-not=%source_root/lib --implicit-check-not=/source/compiler-rt
// RUN: %python %S/Inputs/launch_in_json.py %t.json

// CHECK:      ERROR: AddressSanitizer: heap-buffer-overflow
// CHECK:      Launch 1 has grid (3,1,1), block (2,32,1), 48 dynamic shared bytes and these arguments:
// CHECK-NEXT:   data = 0x{{[0-9a-f]+}}, the start of a 400-byte region
// CHECK-NEXT:   count = 100
// CHECK-NEXT:   inner = 0x{{[0-9a-f]+}}, 8 bytes inside of a freed 24-byte region
// CHECK-NEXT:   none = 0x000000000000, null
// CHECK-NEXT:   host = 0x{{[0-9a-f]+}}, the start of a 4-byte region of the host's heap
// CHECK-NEXT:   global = 0x{{[0-9a-f]+}}, 4 bytes inside of global variable 'table' of size 16
// CHECK-NEXT:   below = -3
// CHECK-NEXT:   huge = 18446744073709551615
// CHECK-NEXT:   flag = true
// CHECK-NEXT:   tenth = 0.1
// CHECK-NEXT:   tiny = -2.5e-300
// CHECK-NEXT:   whole = 1000.0
// CHECK-NEXT:   side = 2
// CHECK-NEXT:   view = {24 bytes}
// CHECK-NEXT:     at offset 8: 0x{{[0-9a-f]+}}, 0 bytes after a 400-byte region
// CHECK-NEXT:   large = {2048 bytes}
// CHECK-NEXT:   beyond = {4 bytes}
// CHECK-EMPTY:
// CHECK-NEXT: The kernel was launched by thread T0 here:

// CHECK:      work-items (0,0..7,0) at 0x{{.*}}, step 4{{$}}
// CHECK:      work-items (0,0,0..7) at 0x{{.*}}, step 16{{$}}
// CHECK:      work-items (0..1,0..3,0..1) at 0x{{.*}}, step 4{{$}}
// CHECK:      work-items (0..1,0..3,0) at 0x{{.*}}, step 4 in x, step 40 in y{{$}}
// CHECK:      work-items (0,0..3,0) at 0x{{.*}}, step 8{{$}}
// CHECK-NEXT: work-items (2,0..3,0) at 0x{{.*}}, step 8{{$}}

// CHECK:      #{{[0-9]}} 0x{{[0-9a-f]+}} in [[KERNEL:void apply<Box<Box<.*lambda.*\)]] {{.*}}launch.hip
// CHECK:      In kernel '[[KERNEL]]'

// CHECK:      In kernel 'void store<1>(int*, long)'
// CHECK:      has grid (2,3,4), block (1,1,1), 0 dynamic shared bytes
// CHECK:      index = 100

// CHECK:      ERROR: AddressSanitizer: heap-buffer-overflow on amdgpu
// CHECK:      is located {{[0-9]+}} bytes {{before|after}} 400-byte region
// CHECK:      Hint: the region above is the application's nearest
// CHECK:      ERROR: AddressSanitizer: heap-buffer-overflow on address
// CHECK:      in hipMemset
// CHECK:      is located
// CHECK-NEXT: allocated by
// CHECK-NEXT: in hip{{(Host)?}}Malloc
// CHECK:      Hint: the region above is the application's nearest
// CHECK:      SUMMARY
// CHECK-NEXT: AddressSanitizer: 10 error(s) were reported, by kind and line:
// CHECK-NEXT:   5 heap-buffer-overflow {{.*}}launch.hip:{{[0-9]+$}}
// CHECK-COUNT-5: 1 heap-buffer-overflow {{.*}}launch.hip:{{[0-9]+$}}
// CHECK-NOT:  {{.}}

// RUN: %env_asan_opts=halt_on_error=0 %run %t types in-header host-buffer 2>&1 | FileCheck %s --check-prefix=MORE
// MORE:      half = 1.5
// MORE-NEXT: tiny = -5.9604645e-8
// MORE-NEXT: brain = -2.5
// MORE-NEXT: code = 0xc8 (-56 as a signed integer)
// MORE-NEXT: {{.*}} = 0
// MORE-NEXT: scale = 0.25
// MORE:      In kernel 'untyped'
// MORE:      count = 7
// MORE-NEXT: scale = 0x3fc00000 (1069547520 as a signed integer, 1.5 as a float)
// MORE:      in atomicAdd
// MORE:      SUMMARY: AddressSanitizer: heap-buffer-overflow {{.*}}launch.hip:{{.*}} in add
// MORE:      ERROR: AddressSanitizer: heap-buffer-overflow on amdgpu
// MORE:      is located {{[0-9]+}} bytes {{before|after}} 400-byte region
// MORE:      Hint: the region above is the application's nearest

// The runtime's own thread finds the first error here, and HIP's the fault.
// RUN: not %run %t unawaited 2>&1 | FileCheck %s --check-prefix=END
// RUN: not %run %t copy 2>&1 | FileCheck %s --check-prefix=END
// END:      SUMMARY: AddressSanitizer: heap-buffer-overflow
// END-NEXT: ABORTING
// END-NOT:  {{.}}
// A signal arrives each time that a symbolizer starts.
// DEFINE: %{signalled} = env ASAN_SYMBOLIZER_PATH=%S/Inputs/llvm-symbolizer-with-signal not %run %t exit-on-signal
// RUN: %{signalled} in-header 2>&1 | FileCheck %s --check-prefix=END
// RUN: %{signalled} copy 2>&1 | FileCheck %s --check-prefix=END
// RUN: not %run %t exit-beside 2>&1 | grep SUMMARY
// RUN: %env_asan_opts=exitcode=7:halt_on_error=1 sh -c '"$@"; echo status $?' sh %run(xnack=0) %t fault 2>&1 | FileCheck %s --check-prefix=FAULT
// FAULT:      Launch 1 has grid (1,1,1), block (1,1,1)
// FAULT-NEXT:   data = 0x000000000000, null
// FAULT-NEXT:   index = 3
// FAULT:      SUMMARY: AddressSanitizer: gpu-memory-fault
// FAULT-NEXT: the callback has the report
// FAULT-NEXT: ABORTING
// FAULT-NEXT: status 7

#include <hip/hip_bfloat16.h>
#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>

#include "../hip/Inputs/hip_test.h"

#include <sanitizer/allocator_interface.h>
#include <sanitizer/asan_interface.h>
#include <sanitizer/lsan_interface.h>

#include <csignal>
#include <vector>

constexpr int Count = 100;
static int *block;

__device__ int table[4];
enum class Side { Left = 2 };
struct View {
  long size;
  int *end;
  double scale;
};
struct Large {
  char bytes[2048];
};

__global__ void many(int *data, int count, char *inner, int *none, int *host,
                     int *global, short below, size_t huge, bool flag,
                     float tenth, double tiny, float whole, Side side,
                     View view, Large large, int beyond) {
  __shared__ volatile int fixed[8];
  fixed[threadIdx.x] = table[0];
  data[count] = fixed[0];
}

static void arguments() {
  char *freed = deviceBytes(24);
  EXPECT_OK(hipFree(freed));
  int *host = new int, *global = nullptr;
  EXPECT_OK(hipGetSymbolAddress(reinterpret_cast<void **>(&global), table));
  many<<<3, dim3(2, 32), 48>>>(block, Count, freed + 8, nullptr, host,
                               global + 1, -3, SIZE_MAX, true, 0.1F, -2.5e-300,
                               1000, Side::Left, {1, block + Count, 2}, {}, 0);
  EXPECT_OK(hipDeviceSynchronize());
  delete host;
}

enum class Code : unsigned char { High = 200 };

template <int Size>
__global__ void typed(int *data, __half half, _Float16 tiny, hip_bfloat16 brain,
                      Code code, std::enable_if_t<(Size > 1), int> zero,
                      float scale) {
  data[Count] = Size;
}

extern "C" __global__ void untyped(int *data, unsigned count, float scale) {
  data[Count] = 1;
}

template <typename Number> static Number withBits(uint16_t bits) {
  Number number;
  std::memcpy(static_cast<void *>(&number), &bits, sizeof bits);
  return number;
}

static void types() {
  typed<2><<<1, 1>>>(block, withBits<__half>(0x3e00),
                     withBits<_Float16>(0x8001), withBits<hip_bfloat16>(0xc020),
                     Code::High, 0, 0.25F);
  untyped<<<1, 1>>>(block, 7, 1.5F);
  EXPECT_OK(hipDeviceSynchronize());
}

__global__ void add(int *data) { atomicAdd(data + Count, 1); }

static void inHeader() {
  add<<<1, 1>>>(block);
  EXPECT_OK(hipDeviceSynchronize());
}

template <int Copy>
__global__ void spread(int *data, dim3 stride, unsigned spared) {
  if (threadIdx.x != spared)
    data[Count + threadIdx.x * stride.x + threadIdx.y * stride.y +
         threadIdx.z * stride.z] = Copy;
}

static void lanes() {
  spread<0><<<1, dim3(1, 8)>>>(block, {0, 1, 0}, 9);
  spread<1><<<1, dim3(1, 1, 8)>>>(block, {0, 0, 4}, 9);
  spread<2><<<1, dim3(2, 4, 2)>>>(block, {1, 2, 8}, 9);
  spread<3><<<1, dim3(2, 4)>>>(block, {1, 10, 0}, 9);
  spread<4><<<1, dim3(3, 4)>>>(block, {20, 2, 0}, 1);
  EXPECT_OK(hipDeviceSynchronize());
}

template <typename T> struct Box {
  T content;
};

template <typename Work> __global__ void apply(Work work) {
  work.content.content(Count);
}

static void spelling() {
  const auto work = [data = block] __device__(int index) { data[index] = 1; };
  apply<<<1, 1>>>(Box<Box<decltype(work)>>{{work}});
  EXPECT_OK(hipDeviceSynchronize());
}

template <int Copy> __global__ void store(int *data, long index) {
  data[index] = Copy;
}

static void graph() {
  hipStream_t stream = newStream();
  launch(instantiate(capture(
             stream,
             [&] { store<1><<<dim3(2, 3, 4), 1, 0, stream>>>(block, Count); })),
         stream);
}

__global__ void findArguments(char **result) {
  *result = (char *)__builtin_amdgcn_kernarg_segment_ptr();
}

// A pointer to the middle of a block tells the checks nothing.
__global__ void stray(char *middle, long index) { middle[index] = 1; }

// HIP keeps kernels' arguments in a buffer of its own.
static void internal() {
  auto **result = reinterpret_cast<char **>(pinnedBytes(sizeof(char *)));
  findArguments<<<1, 1>>>(result);
  EXPECT_OK(hipDeviceSynchronize());
  char *begin = nullptr, *middle = reinterpret_cast<char *>(block + 1);
  size_t size = 0;
  __asan_locate_address(*result, nullptr, 0, reinterpret_cast<void **>(&begin),
                        &size);
  stray<<<1, 1>>>(middle, begin + size - middle);
  EXPECT_OK(hipDeviceSynchronize());
  EXPECT(hipMemset(begin + size, 0, 1) != hipSuccess);
}

static std::atomic<char *> chunkOfRocm;

// Large chunks of the host's heap lie among the GPU's blocks.
static void noteChunk(const volatile void *begin, size_t size) {
  void *chunk = const_cast<void *>(begin), *frames[2] = {};
  int thread = 0;
  Dl_info caller{};
  if (size >= 256 * KiB && __asan_get_alloc_stack(chunk, frames, 2, &thread) &&
      dladdr(frames[1], &caller) &&
      (std::strstr(caller.dli_fname, "libamd") ||
       std::strstr(caller.dli_fname, "libhsa")))
    chunkOfRocm = static_cast<char *>(chunk) + size;
}

__global__ void strayRead(char *middle, long index) { *middle = middle[index]; }

static void hostBuffer() {
  char *middle = reinterpret_cast<char *>(block + 1);
  EXPECT(chunkOfRocm);
  strayRead<<<1, 1>>>(middle, chunkOfRocm - middle);
  EXPECT_OK(hipDeviceSynchronize());
}

static void exitOnSignal() {
  std::signal(SIGTERM, [](int) { std::exit(0); });
}

static std::atomic<int> stepOfExit;

// A report calls this with ASan's thread registry locked.
extern "C" void __asan_on_error() {
  if (!stepOfExit)
    return;
  stepOfExit = 2;
  usleep(500000);
}

// The main thread reaches the leak check while another thread reports.
static void exitBeside() {
  stepOfExit = 1;
  std::thread([] {
    const std::vector<char> bytes(1);
    readByte(bytes.data() + 1);
  }).detach();
  while (stepOfExit != 2)
    usleep(100);
  __lsan_do_leak_check();
  sleep(60);
}

static void unawaited() {
  store<0><<<1, 1>>>(block, Count);
  sleep(60);
}

static void copy() { firstByte(reinterpret_cast<char *>(block + Count)); }

static void fault() {
  __asan_set_error_report_callback([](const char *report) {
    if (std::strstr(report, "gpu-memory-fault"))
      std::puts("the callback has the report");
  });
  store<0><<<1, 1>>>(nullptr, 3);
  EXPECT_OK(hipDeviceSynchronize());
}

int main(int, char **argv) {
  __sanitizer_install_malloc_and_free_hooks(noteChunk,
                                            [](const volatile void *) {});
  block = reinterpret_cast<int *>(deviceBytes(Count * sizeof(int)));
  return runModes(argv, {{"arguments", arguments},
                         {"types", types},
                         {"in-header", inHeader},
                         {"host-buffer", hostBuffer},
                         {"lanes", lanes},
                         {"spelling", spelling},
                         {"graph", graph},
                         {"internal", internal},
                         {"unawaited", unawaited},
                         {"copy", copy},
                         {"exit-beside", exitBeside},
                         {"exit-on-signal", exitOnSignal},
                         {"fault", fault}});
}
