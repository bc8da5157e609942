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

// The runtime's own thread finds the first error here, and HIP's the fault.
// RUN: not %run %t unawaited 2>&1 | FileCheck %s --check-prefix=END
// RUN: not %run %t copy 2>&1 | FileCheck %s --check-prefix=END
// END:      SUMMARY: AddressSanitizer: heap-buffer-overflow
// END-NEXT: ABORTING
// END-NOT:  {{.}}
// RUN: %env_asan_opts=exitcode=7:halt_on_error=1 sh -c '"$@"; echo status $?' sh %run(xnack=0) %t fault 2>&1 | FileCheck %s --check-prefix=FAULT
// FAULT:      Launch 1 has grid (1,1,1), block (1,1,1)
// FAULT-NEXT:   data = 0x000000000000, null
// FAULT-NEXT:   index = 3
// FAULT:      SUMMARY: AddressSanitizer: gpu-memory-fault
// FAULT-NEXT: the callback has the report
// FAULT-NEXT: ABORTING
// FAULT-NEXT: status 7

#include <hip/hip_runtime.h>

#include "../hip/Inputs/hip_test.h"

#include <sanitizer/asan_interface.h>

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
  block = reinterpret_cast<int *>(deviceBytes(Count * sizeof(int)));
  return runModes(argv, {{"arguments", arguments},
                         {"lanes", lanes},
                         {"spelling", spelling},
                         {"graph", graph},
                         {"internal", internal},
                         {"unawaited", unawaited},
                         {"copy", copy},
                         {"fault", fault}});
}
