// Canaries find stray writes in a program that was built without a sanitizer,
// on a GPU that has no XNACK and hides its memory from the CPU.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// RUN: %hip_any_gpu %s -o %t %link_hip %link_hsa
// DEFINE: %{run} = %run(xnack=0,small_bar=1) %t
// DEFINE: %{check} = FileCheck %s --implicit-check-not=ERROR --check-prefix

#include "Inputs/kernels.h"

// RUN: %run_bare(xnack=0,small_bar=1) %t overflow
// RUN: %env_asan_opts=device_canaries=0 %{run} overflow
// RUN: not %{run} overflow 2>&1 | %{check}es=UNCHECKED,OVERFLOW
// RUN: not %run %t overflow 2>&1 | %{check}=OVERFLOW
static void overflow() {
  int *other = deviceInts(1);
  innocent<<<1, 1>>>(other);
  int *data = deviceInts(25);
  storeAndWait(data, 25);
  EXPECT_OK(hipFree(data));
}
// UNCHECKED: WARNING: AddressSanitizer: kernel 'innocent(int*)' is not checked: it was built without checks.
// OVERFLOW: ERROR: AddressSanitizer: heap-buffer-overflow on address [[ADDR:0x[0-9a-f]+]], found by a canary
// OVERFLOW-NEXT: WRITE changed 4 byte(s) in {{\[}}[[ADDR]],{{.*}}) to 2a 00 00 00{{$}}
// OVERFLOW-NEXT: found when the region was freed, by thread T0 here:
// OVERFLOW: in overflow(){{.*}}writes.hip:[[@LINE-6]]
// OVERFLOW: [[ADDR]] is located 0 bytes after 100-byte region
// OVERFLOW-NEXT: allocated by thread T0 here:
// OVERFLOW-NEXT: #0 {{.*}} in hipMalloc
// OVERFLOW: in overflow(){{.*}}writes.hip:[[@LINE-12]]
// OVERFLOW: The region is memory of amdgpu device 0.
// OVERFLOW: Launched since the canary was last intact
// OVERFLOW-NEXT: Kernel 'store(int*, long)'
// OVERFLOW: in storeAndWait
// OVERFLOW-NOT: innocent
// OVERFLOW: SUMMARY: AddressSanitizer: heap-buffer-overflow in store(int*, long)

// The remaining bugs share a process. Each is reported once, where it is found.
// RUN: %env_asan_opts=halt_on_error=0:device_quarantine_size_mb=1:device_canary_max_size=8192 \
// RUN:   %{run} underflow last-byte copied-redzone long-overflow pinned host-write managed evicted \
// RUN:   unseen never-freed 2>&1 | %{check}=ALL

// A multiple of 2 MiB, and too large for the quarantine.
static void underflow() {
  int *data = deviceInts(MiB);
  storeAndWait(data, -3);
  EXPECT_OK(hipFree(data));
}
// ALL: ERROR: AddressSanitizer: heap-buffer-overflow
// ALL: is located 12 bytes before 4194304-byte region
// ALL: done: underflow

__global__ void addOne(char *data, long index) { data[index]++; }

static void lastByte() {
  char *data = nullptr;
  EXPECT_OK(hipMalloc(&data, 13));
  addOne<<<1, 1>>>(data, 13 + Page - 1);
  EXPECT_OK(hipFree(data));
}
// ALL: ERROR: AddressSanitizer: heap-buffer-overflow
// ALL-NEXT: WRITE changed 1 byte(s)
// ALL: is located 4095 bytes after 13-byte region
// ALL: done: last-byte

__global__ void copy(int *to, const int *from) {
  to[threadIdx.x] = from[threadIdx.x];
}

// What is written is another block's canary.
static void copiedRedzone() {
  int *from = deviceInts(8), *to = deviceInts(8);
  copy<<<1, 16>>>(to, from);
  EXPECT_OK(hipFree(from));
  EXPECT_OK(hipFree(to));
}
// ALL: ERROR: AddressSanitizer: heap-buffer-overflow
// ALL-NEXT: WRITE changed 32 byte(s) {{.*}} ...{{$}}
// ALL: done: copied-redzone

static void longOverflow() {
  constexpr long Ints = 5 * Page / sizeof(int);
  constexpr long Redzone = Page / sizeof(int);
  int *first = deviceInts(Ints), *second = deviceInts(Ints);
  EXPECT_EQ(second - first, Ints + 2 * Redzone);
  storeAndWait(first, Ints + Redzone);
  EXPECT_OK(hipFree(second));
  EXPECT_OK(hipFree(first));
}
// ALL: ERROR: AddressSanitizer: heap-buffer-overflow
// ALL: is located 4096 bytes before 20480-byte region
// ALL: may be an overflow of the region before:
// ALL-NEXT: is located 4096 bytes after 20480-byte region
// ALL: done: long-overflow

static void pinned() {
  int *data = nullptr;
  EXPECT_OK(hipHostMalloc(&data, Page));
  storeAndWait(data, Page / sizeof(int));
  EXPECT_OK(hipHostFree(data));
}
// ALL: ERROR: AddressSanitizer: heap-buffer-overflow
// ALL: is located 0 bytes after 4096-byte region
// ALL: Kernel 'store(int*, long)'
// ALL: Host code that is not instrumented may have done it too.
// ALL: done: pinned

static void hostWrite() {
  char *data = nullptr;
  EXPECT_OK(hipHostMalloc(&data, Page));
  data[-1] = 0;
  EXPECT_OK(hipHostFree(data));
}
// ALL: ERROR: AddressSanitizer: heap-buffer-overflow
// ALL: is located 1 bytes before 4096-byte region
// ALL: No kernel was launched through HIP since the canary was last intact.
// ALL: done: host-write

static void managed() {
  int *data = nullptr;
  EXPECT_OK(hipMallocManaged(&data, 5 * sizeof(int)));
  storeAndWait(data, 6);
  EXPECT_OK(hipFree(data));
}
// ALL: ERROR: AddressSanitizer: heap-buffer-overflow
// ALL: is located 4 bytes after 20-byte region
// ALL: done: managed

// HIP 5.2 may give the block back later, on a thread of its own.
// RUN: not %{run} graph 2>&1 | %{check}=GRAPH
static void graph() {
  int *data = deviceInts(6);
  hipStream_t stream = nullptr;
  hipGraph_t captured = nullptr;
  hipGraphExec_t executable = nullptr;
  EXPECT_OK(hipStreamCreate(&stream));
  EXPECT_OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  store<<<1, 1, 0, stream>>>(data, 6);
  EXPECT_OK(hipStreamEndCapture(stream, &captured));
  EXPECT_OK(hipGraphInstantiate(&executable, captured, nullptr, nullptr, 0));
  EXPECT_OK(hipGraphLaunch(executable, stream));
  EXPECT_OK(hipFree(data));
}
// GRAPH: ERROR: AddressSanitizer: heap-buffer-overflow
// GRAPH: is located 0 bytes after 24-byte region
// GRAPH: A graph (launch
// GRAPH: SUMMARY:

// RUN: %env_asan_opts=halt_on_error=0 %{run} pool 2>&1 | %{check}=POOL
static void pool() {
  void *data = nullptr;
  hipStream_t stream = nullptr;
  EXPECT_OK(hipStreamCreate(&stream));
  // This block keeps HIP 7 from unmapping the pool's heap.
  EXPECT_OK(hipMallocAsync(&data, 1, stream));
  EXPECT_OK(hipMallocAsync(&data, 7 * sizeof(int), stream));
  store<<<1, 1, 0, stream>>>(static_cast<int *>(data), 7);
  EXPECT_OK(hipFreeAsync(data, stream));
  EXPECT_OK(hipStreamSynchronize(stream));
  storeAndWait(static_cast<int *>(data), 1);
}
// POOL: ERROR: AddressSanitizer: heap-buffer-overflow
// POOL: is located 0 bytes after 28-byte region
// POOL: ERROR: AddressSanitizer: heap-use-after-free
// POOL: is located 4 bytes inside of 28-byte region

static void evicted() {
  int *data = deviceInts(100);
  innocent<<<1, 1>>>(data);
  EXPECT_OK(hipFree(data));
  storeAndWait(data, 7);
  for (int i = 0; i < 2; i++)
    EXPECT_OK(hipFree(deviceInts(150 * KiB)));
}
// ALL: ERROR: AddressSanitizer: heap-use-after-free
// ALL: found when the region left the quarantine
// ALL: is located 28 bytes inside of 400-byte region
// ALL-NEXT: freed by thread T0 here:
// ALL: in evicted(){{.*}}writes.hip:[[@LINE-9]]
// ALL: previously allocated by thread T0 here:
// ALL-NOT: innocent
// ALL: SUMMARY: AddressSanitizer: heap-use-after-free in store(int*, long)
// ALL: done: evicted

// What docs/coverage.md says cannot be seen: a read, a jump over the redzone,
// and a write to a freed block beyond the cap.
static void unseen() {
  int *data = deviceInts(4 * KiB), *other = deviceInts(4 * KiB);
  copy<<<1, 1>>>(other, data - 1);
  storeAndWait(data, other - data);
  EXPECT_OK(hipFree(data));
  storeAndWait(data, 2 * KiB);
  EXPECT_OK(hipFree(other));
}
// ALL: done: unseen

__global__ void storeLate(int *data, long index) {
  for (int i = 0; i < 20000; i++)
    __builtin_amdgcn_s_sleep(1);
  data[index] = 42;
}

// Nor does the program wait for the kernel.
static void neverFreed() { storeLate<<<1, 1>>>(deviceInts(3), 4); }
// ALL: done: never-freed
// ALL: ERROR: AddressSanitizer: heap-buffer-overflow
// ALL: found at exit
// ALL: is located 4 bytes after 12-byte region

// RUN: %env_asan_opts=exitcode=7 sh -c '"$@"; echo status $?' - %{run} suspects 2>&1 | %{check}=SUSPECTS
// RUN: %env_asan_opts=device_canaries_after_kernel=1 not %{run} suspects 2>&1 | %{check}=GUILTY
// RUN: echo 'kernel:store' > %t.supp
// RUN: %env_asan_opts=suppressions=%t.supp not %{run} suspects 2>&1 | FileCheck %s --check-prefix=UNSURE
// RUN: %env_asan_opts=suppressions=%t.supp:device_canaries_after_kernel=1 %{run} suspects
static void suspects() {
  int *data = deviceInts(10), *other = deviceInts(10);
  hipStream_t stream = nullptr;
  EXPECT_OK(hipStreamCreate(&stream));
  EXPECT_OK(hipFree(data));
  innocent<<<1, 1, 0, stream>>>(other);
  store<<<1, 1, 0, stream>>>(data, 9);
  innocent<<<1, 1, 0, stream>>>(other);
  EXPECT_OK(hipStreamSynchronize(stream));
}
// SUSPECTS: ERROR: AddressSanitizer: heap-use-after-free
// SUSPECTS: found at exit
// SUSPECTS: Kernel 'innocent(int*)' (launch 3
// SUSPECTS: Kernel 'store(int*, long)' (launch 2
// SUSPECTS: Kernel 'innocent(int*)' (launch 1
// SUSPECTS: HINT: ASAN_OPTIONS=device_canaries_after_kernel=1
// SUSPECTS: status 7
// GUILTY: ERROR: AddressSanitizer: heap-use-after-free
// GUILTY: found after a kernel, by thread T0 here:
// GUILTY: in suspects(){{.*}}writes.hip:[[@LINE-13]]
// GUILTY-NOT: innocent
// GUILTY: SUMMARY: AddressSanitizer: heap-use-after-free in store(int*, long)
// UNSURE: SUMMARY: AddressSanitizer: heap-use-after-free

// RUN: not %run(xnack=0,small_bar=1,gpus=2) %t second-gpu 2>&1 | %{check}=RESET
static void secondGpu() {
  EXPECT_OK(hipSetDevice(1));
  storeAndWait(deviceInts(2), 2);
  EXPECT_OK(hipDeviceReset());
}
// RESET: ERROR: AddressSanitizer: heap-buffer-overflow
// RESET: The region is memory of amdgpu device 1.

// RUN: %env_asan_opts=device_canaries=maybe not %{run} 2>&1 | %{check}=MODE
// MODE: ERROR: AddressSanitizer: device_canaries=maybe is not auto, 0 or 1
// RUN: %env_asan_opts=device_canary_max_size=-1 not %{run} 2>&1 | %{check}=SIZE
// SIZE: ERROR: AddressSanitizer: device_canary_max_size=-1 is not between 0 and

int main(int, char **argv) {
  return runScenarios(argv, {{"overflow", overflow},
                             {"underflow", underflow},
                             {"last-byte", lastByte},
                             {"copied-redzone", copiedRedzone},
                             {"long-overflow", longOverflow},
                             {"pinned", pinned},
                             {"host-write", hostWrite},
                             {"managed", managed},
                             {"graph", graph},
                             {"pool", pool},
                             {"evicted", evicted},
                             {"unseen", unseen},
                             {"never-freed", neverFreed},
                             {"suspects", suspects},
                             {"second-gpu", secondGpu}});
}
