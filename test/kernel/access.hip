// Each kind of bad access gets its report, and the good access beside it none.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// DEFINE: %{flags} =
// DEFINE: %{gpu} = RADEON
// DEFINE: %{test} = %once %t.o %hip_asan -fsanitize-recover=address %{flags} -c %s \
// DEFINE:   && %cxx_asan %t.o -o %t %link_hip \
// DEFINE:   && %env_asan_opts=halt_on_error=0 %run %t %{gpu} 2>&1 \
// DEFINE:   | FileCheck %s --check-prefixes=CHECK,%{gpu} --implicit-check-not=ERROR --implicit-check-not=WARNING
// RUN: %if !xnack %{ %{test} %}
// REDEFINE: %{gpu} = XNACK
// RUN: %if xnack %{ %{test} %}
// REDEFINE: %{flags} = -O3
// RUN: %if xnack %{ %{test} %}
// REDEFINE: %{gpu} = RADEON
// RUN: %if !xnack %{ %{test} %}

// REDEFINE: %{gpu} = XNACK
// REDEFINE: %{flags} = --checks=shadow -O1 -fsanitize-address-outline-instrumentation
// RUN: %if xnack %{ %{test} %}
// REDEFINE: %{flags} = --checks=shadow
// RUN: %if long && xnack %{ %{test} %}
// REDEFINE: %{flags} = --checks=shadow -O3
// RUN: %if long && xnack %{ %{test} %}

#include "Inputs/kernel_test.h"

extern "C" {
__device__ void __asan_poison_memory_region(const volatile void *, size_t);
__device__ void __asan_unpoison_memory_region(const volatile void *, size_t);
__device__ int __asan_address_is_poisoned(const volatile void *);
}

// A site reports once, so each case has its own.
template <int Case, typename T> __global__ void store(T *data, long index) {
  data[index] = T{};
}

template <int Case, typename T>
__global__ void load(const T *data, long index, T *result) {
  *result = data[index];
}

__device__ __forceinline__ void innermost(int *data, unsigned index) {
  data[index] = 1;
}

__global__ void inlined(int *data) {
  innermost(data, blockIdx.x * blockDim.x + threadIdx.x);
}

static void wholeReport() {
  int *data = onDevice(86);
  // CHECK:      =={{[0-9]+}}==ERROR: AddressSanitizer: heap-buffer-overflow on amdgpu device 0 at pc [[PC:0x[0-9a-f]+]]{{$}}
  // CHECK-NEXT: {{^}}WRITE of size 4 in workgroup id (2,0,0){{$}}
  // CHECK-NEXT: #0 [[PC]] in innermost(int*, unsigned int) {{.*}}access.hip:[[@LINE-11]]
  // CHECK-NEXT: #1 [[PC]] in inlined(int*) {{.*}}access.hip:[[@LINE-8]]
  // CHECK:      In kernel 'inlined(int*)', by 10 lane(s)
  // CHECK-NEXT: work-items (22..31,0,0) at 0x[[#%x,END:]]
  // CHECK-SAME: ..0x[[#END+36]], step 4
  // CHECK:      0x[[#END]] is located 0 bytes after 344-byte region [0x[[#END-344]],0x[[#END]])
  // CHECK-NEXT: allocated by thread T0 here:
  // CHECK:      in wholeReport{{.*}}access.hip:[[@LINE-10]]
  // CHECK:      The kernel was launched by thread T0 here:
  // CHECK:      in wholeReport{{.*}}access.hip:[[@LINE+2]]
  // CHECK:      SUMMARY: AddressSanitizer: heap-buffer-overflow {{.*}}access.hip:[[@LINE-21]]{{.*}} in innermost
  inlined<<<3, 32>>>(data);
  finish();
}

static void kindsOfMemory() {
  store<0><<<1, 1>>>(onDevice(10), -1);
  // CHECK: ERROR: AddressSanitizer: heap-buffer-overflow on amdgpu
  // CHECK: is located 4 bytes before 40-byte region
  // CHECK: The region is memory of amdgpu device 0
  store<1><<<1, 1>>>(pinned(11), 12);
  // CHECK: ERROR: AddressSanitizer: heap-buffer-overflow on amdgpu
  // CHECK: is located 4 bytes after 44-byte region
  // CHECK: The region is host memory
  finish();
}

static void afterFree() {
  int *result = onDevice(1);
  int *device = onDevice(20);
  EXPECT_OK(hipFree(device));
  load<4><<<1, 1>>>(device, 5, result);
  // CHECK: ERROR: AddressSanitizer: heap-use-after-free on amdgpu
  // CHECK: is located 20 bytes inside of 80-byte region
  // CHECK: freed by thread T0 here:
  // CHECK: access.hip:[[@LINE-5]]
  // CHECK: previously allocated by thread T0 here:
  // CHECK: access.hip:[[@LINE-8]]
  finish();
}

using Sixteen = int __attribute__((ext_vector_type(4)));

struct __attribute__((packed)) Unaligned {
  char before;
  int value;
};

__global__ void storeUnaligned(Unaligned *data) { data->value = 1; }

// Each block ends within a granule, one byte short of its second element.
template <typename T> static void size() {
  auto *data = reinterpret_cast<T *>(onDevice<char>(2 * sizeof(T) - 1));
  store<6><<<1, 1>>>(data, 0);
  finish();
  say("fits");
  store<6><<<1, 1>>>(data, sizeof(T) < 8 ? 1 : 2);
  finish();
}

static void sizes() {
  size<char>();
  // CHECK:      fits
  // CHECK:      ERROR
  // CHECK-NEXT: WRITE of size 1 in
  // CHECK:      0 bytes after 1-byte region
  size<short>();
  // CHECK:      fits
  // CHECK:      ERROR
  // CHECK-NEXT: WRITE of size 2 in
  // CHECK:      0 bytes after 3-byte region
  size<int>();
  // CHECK:      fits
  // CHECK:      ERROR
  // CHECK-NEXT: WRITE of size 4 in
  // CHECK:      0 bytes after 7-byte region
  size<long>();
  // CHECK:      fits
  // CHECK:      ERROR
  // CHECK-NEXT: WRITE of size 8 in
  // CHECK:      1 bytes after 15-byte region
  size<Sixteen>();
  // CHECK:      fits
  // CHECK:      ERROR
  // CHECK-NEXT: WRITE of size 16 in
  // CHECK:      1 bytes after 31-byte region
  storeUnaligned<<<1, 1>>>(reinterpret_cast<Unaligned *>(onDevice<char>(4)));
  // CHECK:      ERROR
  // CHECK-NEXT: WRITE of size 4 in
  // CHECK:      0 bytes after 4-byte region
  finish();
}

// Through LDS and scratch, which have no shadow.
__global__ void moveAbout(char *to, const char *from, size_t size) {
  __shared__ char shared[64];
  char local[64];
  __builtin_memset(to, 7, size + 1);
  __builtin_memcpy(shared, from, size);
  __syncthreads();
  __builtin_memcpy(local, shared, size);
  __builtin_memcpy(to, local, size);
  __builtin_memmove(to + 1, to, size - 1);
}

__global__ void shift(char *data, size_t size) {
  __builtin_memmove(data + 1, data, size);
}

static void intrinsics() {
  char *to = pinned<char>(6), *from = pinned<char>(5);
  std::strcpy(from, "abcd");
  moveAbout<<<1, 1>>>(to, from, 5);
  finish();
  EXPECT_OK(std::memcmp(to, "aabcd\7", 6));
  say("moved");
  moveAbout<<<1, 1>>>(to, from, 6);
  shift<<<1, 1>>>(onDevice<char>(30), 30);
  finish();
  // CHECK:      moved
  // CHECK:      ERROR
  // CHECK-NEXT: WRITE of size 7 in
  // CHECK-NEXT: #0 {{.*}} in moveAbout
  // CHECK:      0 bytes after 6-byte region
  // CHECK:      ERROR
  // CHECK-NEXT: READ of size 6 in
  // CHECK:      0 bytes after 5-byte region
  // CHECK:      ERROR
  // CHECK-NEXT: WRITE of size 30 in
  // CHECK-NEXT: #0 {{.*}} in shift
}

__global__ void count(int *counters, int index) {
  __atomic_fetch_add(counters + index, 1, __ATOMIC_RELAXED);
}

// It asks for no id, and so would be given none without the report's needs.
__global__ void inTurn(int *turn, int *data) {
  if (__atomic_fetch_add(turn, 1, __ATOMIC_RELAXED) >= 23 * 8)
    data[1] = 1;
}

__global__ void scattered(int *data) {
  if (threadIdx.x % 2)
    data[1] = 1;
}

static void lanes(int waveSize) {
  count<<<1, waveSize>>>(onDevice(2), 2);
  // CHECK:      ERROR
  // CHECK-NEXT: WRITE of size 4
  // XNACK:      work-items (0..63,0,0) at 0x{{[0-9a-f]+$}}
  // RADEON:     work-items (0..31,0,0) at 0x{{[0-9a-f]+$}}
  inTurn<<<dim3(2, 3, 4), dim3(2, 2, 2)>>>(pinned(1), onDevice(1));
  // CHECK:      ERROR
  // CHECK-NEXT: in workgroup id (1,2,3)
  // CHECK:      work-items (0..1,0..1,0..1) at
  scattered<<<1, waveSize>>>(onDevice(1));
  // CHECK:      ERROR
  // CHECK:      work-item (15,0,0) at
  // XNACK-NEXT: and 24 more
  // RADEON-NEXT: and 8 more
  finish();
}

// Bit N of `map` tells whether byte N is poisoned.
__global__ void poison(char *data, unsigned *map) {
  __asan_poison_memory_region(data + 3, 25);
  __asan_unpoison_memory_region(data + 16, 2);
  for (int i = 0; i < 32; ++i)
    *map |= __asan_address_is_poisoned(data + i) << i;
}

static void byHand() {
  char *data = onDevice<char>(32);
  auto *map = pinned<unsigned>(1);
  poison<<<1, 1>>>(data, map);
  store<7><<<1, 1>>>(data, 9);
  finish();
  // CHECK: ERROR: AddressSanitizer: use-after-poison on amdgpu
  // CHECK: 9 bytes inside of 32-byte region
  EXPECT_EQ(*map, 0x00fcfff8);
}

static void hostMemory() {
  int *heap = new int[12];
  load<2><<<1, 1>>>(heap, 12, onDevice(1));
  // XNACK:      ERROR: AddressSanitizer: heap-buffer-overflow on amdgpu
  // XNACK-NEXT: READ of size 4
  // XNACK:      is located 0 bytes after 48-byte region
  // XNACK:      in operator new[]
  int stack[3] = {};
  load<3><<<1, 1>>>(stack, 3, onDevice(1));
  // XNACK: ERROR: AddressSanitizer: stack-buffer-overflow on amdgpu
  // XNACK: 'stack{{.*}} overflows this variable
  finish();
  delete[] heap;
}

static void freedHostMemory() {
  int *volatile heap = new int[21];
  delete[] heap;
  load<5><<<1, 1>>>(heap, 10, onDevice(1));
  // XNACK: ERROR: AddressSanitizer: heap-use-after-free on amdgpu
  // XNACK: is located 40 bytes inside of 84-byte region
  // XNACK: in operator delete[]
  finish();
}

static void damagedHeader() {
  auto *heap = new long[4];
  store<8><<<1, 1>>>(heap, -1);
  finish();
  // XNACK: ERROR: AddressSanitizer: heap-buffer-overflow on amdgpu
  // XNACK: {{whose header has been overwritten|8 bytes before 32-byte}}
  delete[] heap;
}

int main(int /*argc*/, char **argv) {
  const bool hasXnack = is(argv[1], "XNACK");
  wholeReport();
  kindsOfMemory();
  afterFree();
  sizes();
  intrinsics();
  lanes(hasXnack ? 64 : 32);
  byHand();
  if (hasXnack) {
    hostMemory();
    freedHostMemory();
    damagedHeader();
  }
  say("done");
  // CHECK: done
}
