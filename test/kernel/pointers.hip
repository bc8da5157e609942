// A pointer is held to the block that it came from, without XNACK.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// RUN: %once %t.o %hip_asan -O2 %for_any_mode --offload-arch=gfx1030 -c %s
// RUN: %cxx_asan %t.o -o %t %link_hip
// DEFINE: %{check} = FileCheck %s --implicit-check-not=ERROR --implicit-check-not=WARNING
// RUN: %env_asan_opts=halt_on_error=0 %run(arch=gfx1030) %t odd jump kinds %if !rocm-5.2 %{ pool %} graph poison annotate 2>&1 \
// RUN:   | %{check} --check-prefixes=CHECK%if !rocm-5.2 %{,POOL%}
// RUN: %env_asan_opts=detect_far_jumps=0 %run(xnack=0,small_bar=1) %t odd jump 2>&1 | %{check} --check-prefix=ALLOWED
// ALLOWED: jumped

// RUN: not %run(xnack=0) %t export 2>&1 | %{check} --check-prefix=IMPORT
// RUN: %run(xnack=0) %t crowd 2>&1 | %{check} --check-prefix=CROWD

// The report comes before the access, which would fault.
// RUN: not %run(xnack=0) %t wrap 2>&1 | %{check} --check-prefix=WRAP
// RUN: echo 'kernel:load<1,' > %t.supp
// RUN: %env_asan_opts=suppressions=%t.supp %run(xnack=0) %t jump 2>&1 | %{check} --check-prefix=ALLOWED

#include "Inputs/kernel_test.h"

#include <sanitizer/asan_interface.h>
#include <string>

// A site reports once, so each case has its own.
template <int Case, typename Index = long>
__global__ void load(const int *data, Index index, int *result) {
  *result = data[index];
}

static int *result;

__global__ void untag(uintptr_t tagged, int *result) {
  *result = *reinterpret_cast<int *>(tagged & ~(uintptr_t{0xff} << 56 | 3));
}

// The limit lies far beyond the block.
__global__ void findZero(const int *data, int limit, int *result) {
  int i = 0;
  while (i < limit && data[i])
    ++i;
  *result = i;
}

__global__ void sumGuarded(const int *data, int size, int turns, int *result) {
  for (int i = -turns; i < turns; ++i)
    if (i >= 0 && i < size)
      atomicAdd(result, data[i]);
}

static void odd() {
  int *data = pinned(10);
  data[0] = data[1] = 7;
  load<0><<<1, 1>>>(data + 10, -1L, result);
  load<0><<<1, 1>>>(data - 1, 10L, result);
  for (const long far : {1L << 12, -(1L << 20), 1L << 40})
    load<0><<<1, 1>>>(data - far - 1, far + 1, result);
  untag<<<1, 1>>>(reinterpret_cast<uintptr_t>(data) | 0xa5UL << 56 | 1, result);
  // Memory that is in no block.
  alignas(Page) static int registered[Page];
  void *onGpu = nullptr;
  EXPECT_OK(hipHostRegister(registered, sizeof registered, 0));
  EXPECT_OK(hipHostGetDevicePointer(&onGpu, registered, 0));
  load<0><<<1, 1>>>(static_cast<int *>(onGpu), long{Page} - 1, result);
  findZero<<<1, 1>>>(data, 1 << 30, result);
  sumGuarded<<<1, 1>>>(data, 10, 50, result);
  finish();
  EXPECT_EQ(*result, 2 + 14);
  say("odd");
  // CHECK: odd
}

static void jump() {
  int *own = onDevice(100), *other = onDevice(200);
  load<1><<<1, 1>>>(own, other + 5 - own, result);
  // CHECK: ERROR: AddressSanitizer: heap-buffer-overflow
  // CHECK: bytes {{before|after}} 400-byte region
  // CHECK: Hint: {{.*}} the live 800-byte region {{.*}}detect_far_jumps=0
  finish();
  say("jumped");
}

static void wrap() {
  load<2><<<1, 1>>>(onDevice(100), ~0U, result);
  // WRAP: ERROR: AddressSanitizer: heap-buffer-overflow
  // WRAP: 17179868780 bytes after 400-byte region
  // WRAP: Hint: the distance suggests an index of 32 bits that has wrapped around
  finish();
}

__global__ void sum(const int *data, int count, int *result) {
  int total = 0;
  for (int i = 0; i < count; ++i)
    total += data[i];
  *result = total;
}

static void kinds() {
  sum<<<1, 1>>>(onDevice(37), 100, result);
  // The first bad turn of the loop is the one reported.
  // CHECK: ERROR: AddressSanitizer: heap-buffer-overflow
  // CHECK: 0 bytes after 148-byte region
  int *managed = nullptr;
  EXPECT_OK(hipMallocManaged(&managed, 13));
  load<3><<<1, 1>>>(managed, 3L, result);
  // CHECK: ERROR: AddressSanitizer: heap-buffer-overflow
  // CHECK: 0 bytes after 13-byte region
  finish();
}

static void pool() {
  hipStream_t stream;
  int *data = nullptr;
  EXPECT_OK(hipStreamCreate(&stream));
  EXPECT_OK(hipMallocAsync(&data, 44, stream));
  load<4><<<1, 1, 0, stream>>>(data, 11L, result);
  // POOL: ERROR: AddressSanitizer: heap-buffer-overflow
  // POOL: 0 bytes after 44-byte region
  EXPECT_OK(hipFreeAsync(data, stream));
  load<5><<<1, 1, 0, stream>>>(data, 1L, result);
  // POOL: ERROR: AddressSanitizer: heap-use-after-free
  finish();
}

static void graph() {
  int *data = onDevice(6);
  hipStream_t stream;
  hipGraph_t graph;
  hipGraphExec_t exec;
  EXPECT_OK(hipStreamCreate(&stream));
  EXPECT_OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  load<6><<<1, 1, 0, stream>>>(data, 2L, result);
  EXPECT_OK(hipStreamEndCapture(stream, &graph));
  EXPECT_OK(hipGraphInstantiate(&exec, graph, nullptr, nullptr, 0));
  EXPECT_OK(hipGraphLaunch(exec, stream));
  EXPECT_OK(hipFree(data));
  say("replaying");
  EXPECT_OK(hipGraphLaunch(exec, stream));
  // CHECK: replaying
  // CHECK: ERROR: AddressSanitizer: heap-use-after-free
  // CHECK: 8 bytes inside of 24-byte region
  finish();
}

extern "C" __device__ void __asan_poison_memory_region(const volatile void *,
                                                       size_t);

__global__ void poisonAndLoad(int *data, int *result) {
  *result = data[2];
  __asan_poison_memory_region(data + 2, 8);
  *result += data[3];
}

static void poison() {
  constexpr long Count = 5 * Page;
  int *data = onDevice(Count);
  __asan_poison_memory_region(data, Count * sizeof(int));
  __asan_unpoison_memory_region(data + 2000, 5 * sizeof(int));
  load<7><<<1, 1>>>(data, 2004L, result);
  finish();
  say("unpoisoned");
  load<7><<<1, 1>>>(data, 2005L, result);
  // CHECK: unpoisoned
  // CHECK: ERROR: AddressSanitizer: use-after-poison
  // CHECK: 8020 bytes inside of
  load<8><<<1, 1>>>(data, 4096L, result);
  // CHECK: ERROR: AddressSanitizer: use-after-poison
  // CHECK: 16384 bytes inside of
  poisonAndLoad<<<1, 1>>>(onDevice(8), result);
  // CHECK: ERROR: AddressSanitizer: use-after-poison
  // CHECK: 12 bytes inside of 32-byte region
  finish();
}

__device__ int arena[16];

__global__ void loadArena(int index, int *result) { *result = arena[index]; }

static void annotate() {
  int *data = pinned(8);
  __sanitizer_annotate_contiguous_container(data, data + 8, data + 8, data + 3);
  __sanitizer_annotate_contiguous_container(data, data + 8, data + 3, data + 5);
  load<9><<<1, 1>>>(data, 4L, result);
  load<10><<<1, 1>>>(data, 6L, result);
  // CHECK: ERROR: AddressSanitizer: container-overflow
  // CHECK: 24 bytes inside of 32-byte region
  EXPECT_OK(
      hipGetSymbolAddress(reinterpret_cast<void **>(&data), HIP_SYMBOL(arena)));
  __asan_poison_memory_region(data + 4, 16);
  loadArena<<<1, 1>>>(3, result);
  loadArena<<<1, 1>>>(5, result);
  // CHECK: ERROR: AddressSanitizer: use-after-poison
  // CHECK: 20 bytes inside of global variable 'arena'
  finish();
}

__global__ void loadFromEachPage(const char *data, int *result) {
  if (data[(blockIdx.x * blockDim.x + threadIdx.x) * Page])
    *result = 1;
}

// More pages than the poison map has room for still give no false report.
static void crowd() {
  constexpr size_t Pages = 20 * 1024;
  char *data = onDevice<char>(Pages * Page);
  loadFromEachPage<<<1, 1>>>(data, result);
  finish();
  __asan_poison_memory_region(data, Pages * Page);
  for (size_t page = 0; page < Pages; ++page)
    __asan_unpoison_memory_region(data + page * Page, 8);
  loadFromEachPage<<<Pages / 256, 256>>>(data, result);
  finish();
  // CROWD: WARNING: AddressSanitizer: without XNACK, kernels see at most 16384 pages
}

static const char *program;

static void exportBlock() {
  hipIpcMemHandle_t handle;
  EXPECT_OK(hipIpcGetMemHandle(&handle, onDevice(Page)));
  FILE *importer = popen((std::string(program) + " import").c_str(), "w");
  EXPECT_EQ(std::fwrite(&handle, sizeof handle, 1, importer), 1);
  std::exit(pclose(importer) != 0);
}

static void importBlock() {
  hipIpcMemHandle_t handle;
  void *data = nullptr;
  EXPECT_EQ(std::fread(&handle, sizeof handle, 1, stdin), 1);
  // The flag's value changed in HIP 6, which may be given older headers.
  int version = 0;
  EXPECT_OK(hipRuntimeGetVersion(&version));
  EXPECT_OK(hipIpcOpenMemHandle(&data, handle, version >= 60000000));
  load<11><<<1, 1>>>(static_cast<int *>(data), long{Page} - 1, result);
  load<12><<<1, 1>>>(static_cast<int *>(data), long{Page}, result);
  // IMPORT: ERROR: AddressSanitizer: heap-buffer-overflow
  // IMPORT: 0 bytes after 16384-byte region
  // IMPORT: The region comes from hipIpcOpenMemHandle
  finish();
}

int main(int /*argc*/, char **argv) {
  program = argv[0];
  result = pinned(1);
  return runModes(argv, {{"odd", odd},
                         {"jump", jump},
                         {"wrap", wrap},
                         {"kinds", kinds},
                         {"pool", pool},
                         {"graph", graph},
                         {"poison", poison},
                         {"annotate", annotate},
                         {"crowd", crowd},
                         {"export", exportBlock},
                         {"import", importBlock}});
}
