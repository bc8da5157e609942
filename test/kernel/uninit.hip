// --checks=uninit reports the use of bytes that nothing has written, and follows
// every way to write them.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// RUN: %hip_asan -O1 %for_any_mode --offload-arch=gfx1030 -DPLAIN -c %s -o %t.plain.o
// DEFINE: %{build} = %hip_asan %for_any_mode --offload-arch=gfx1030 --checks=uninit -c %s -o %t.o
// DEFINE: %{link} = %cxx_asan %t.o %t.plain.o -o %t %link_hip
// DEFINE: %{recover} = %env_asan_opts=halt_on_error=0:suppress_equal_pcs=0
// DEFINE: %{modes} = blocks bytes writers copies structs shared pieces pool graph unseen padding overwritten
// RUN: %{build} -O2 && %{link}
// RUN: %{recover} %run(xnack=0) %t %{modes} fields cpu
// RUN: %env_asan_opts=device_quarantine_size_mb=0 %run %t reused
// RUN: %{recover} %run(arch=gfx1030,small_bar=1,gpus=2) %t %{modes} fields threads

// RUN: not %amdgpu_asan run %if sim %{ --sim %} --report=%t.json -- %t fatal
// RUN: FileCheck %s < %t.json
// CHECK:      "kind": "use-of-uninitialized-value"
// CHECK:      "unwritten": {
// CHECK-NEXT:   "offset": 8,
// CHECK-NEXT:   "size": 32
// RUN: echo 'kernel:twice<' > %t.supp
// RUN: %env_asan_opts=suppressions=%t.supp %run %t fatal

// RUN: %if long %{ %{build} -O0 && %{link} && %{recover} %run %t %{modes} %}

#include "../hip/Inputs/busy_stream.h"

void setWithoutMode(int *data, hipStream_t stream);

#ifdef PLAIN
static __global__ void setOne(int *data) { *data = 1; }

void setWithoutMode(int *data, hipStream_t stream) {
  setOne<<<1, 1, 0, stream>>>(data);
}
#else
#include "Inputs/kernel_test.h"
#include "on_threads.h"

#include <sanitizer/amdgpu_asan_interface.h>

static hipStream_t stream;
static int *sink;

// A site reports once, so each case has its own.
template <int Case, typename T>
__global__ void twice(const T *data, int index, int *result) {
  *result = 2 * data[index];
}

template <int Case = 0, typename T> static void use(const T *data, int index) {
  twice<Case><<<1, 1, 0, stream>>>(data, index, sink);
}

template <typename T> __global__ void set(T *data) { data[threadIdx.x] = 1; }

#define EXPECT_UNWRITTEN(statement, ...)                                       \
  expectReport({"use-of-uninitialized-value on amdgpu", __VA_ARGS__}, [&] {    \
    statement;                                                                 \
    finish();                                                                  \
  })

__global__ void move(int *to, const int *from) { *to = *from; }

static void blocks() {
  int *data = onDevice(100);
  set<<<1, 30, 0, stream>>>(data);
  EXPECT_OK(hipMemsetAsync(data + 90, 0, 40, stream));
  use(data, 29);
  use(data, 90);
  use(pinned(1), 0);
  EXPECT_UNWRITTEN(use<1>(data, 31), "READ of size 4", " in void twice<1",
                   "work-item (0,0,0)", "bytes [120,360) of this object",
                   "124 bytes inside of 400-byte region", " in blocks");
  EXPECT_UNWRITTEN((move<<<1, 1, 0, stream>>>(sink, data + 30)), " in move");
  EXPECT_UNWRITTEN(use<2>(onDevice(MiB), 5000), ", and perhaps more");
  // The memory of a freed block is unwritten again in its next use.
  EXPECT_OK(hipFree(data));
  EXPECT_UNWRITTEN(use<3>(onDevice(100), 0), "bytes [0,400)");
}

static void bytes() {
  char *data = onDevice<char>(71);
  set<<<1, 69, 0, stream>>>(data + 1);
  use(data, 1);
  use(data, 69);
  EXPECT_UNWRITTEN(use<4>(data, 70), "READ of size 1", "bytes [70,71)");
  EXPECT_UNWRITTEN(use<5>(reinterpret_cast<int *>(data), 0), "bytes [0,1)");
}

struct Bits {
  unsigned low : 3, high : 20;
};

__device__ __attribute__((no_sanitize("address"), noinline)) void
setUnchecked(int *data) {
  *data = 1;
}

__global__ void writeInManyWays(int *data, size_t size) {
  atomicAdd(data, 1);
  atomicCAS(data + 1, 0, 1);
  setUnchecked(data + 2);
  reinterpret_cast<Bits *>(data + 3)->high = 5;
  __builtin_memset(data + 4, 0, size);
}

static void writers() {
  int *data = onDevice(64), host[4] = {};
  writeInManyWays<<<1, 1, 0, stream>>>(data, 10 * sizeof(int));
  EXPECT_OK(hipMemcpy(data + 14, host, 8, hipMemcpyHostToDevice));
  EXPECT_OK(hipMemcpy2D(data + 16, 16, host, 8, 8, 2, hipMemcpyHostToDevice));
  for (const int index : {0, 1, 2, 3, 4, 13, 14, 15, 16, 17, 20, 21})
    use(data, index);
  EXPECT_UNWRITTEN(use<6>(data, 18), "bytes [72,80)");
}

static void copies() {
  int *from = onDevice(10), *to = onDevice(12);
  EXPECT_OK(hipMemset(to, 0, 48));
  BusyStream busy(stream);
  set<<<1, 9, 0, stream>>>(from);
  EXPECT_OK(hipMemcpyAsync(to + 1, from, 40, hipMemcpyDefault, stream));
  use(to, 9);
  use(to, 11);
  use<7>(to, 10);
  EXPECT_UNWRITTEN(busy.letGo(), "bytes [40,44)", "48-byte region");

  // A later set is not undone when the copy runs.
  BusyStream again(stream);
  EXPECT_OK(hipMemcpyAsync(to, from, 40, hipMemcpyDefault, stream));
  EXPECT_OK(hipMemsetAsync(to + 9, 0xcb, 4, stream));
  use(to, 9);
  again.finish();

  char *odd = onDevice<char>(41);
  EXPECT_OK(hipMemcpy(odd + 1, from, 40, hipMemcpyDefault));
  finish();
  use(odd, 36);
  EXPECT_UNWRITTEN(use<8>(odd, 37), "bytes [37,41)");
}

struct Small {
  char tag;
  int value;
};

struct Large {
  Small parts[6];
  double unset;
};

__global__ void setFields(Large *data) {
  for (Small &part : data->parts) {
    part.tag = 0;
    part.value = 1;
  }
}

__device__ __attribute__((noinline)) int valueOf(Small part) {
  return part.value;
}

__global__ void copyStructs(Large *data, int *result) {
  __shared__ Large staged;
  data[1] = data[0];
  data[2].parts[0] = data[0].parts[1];
  staged = data[1];
  __syncthreads();
  data[3] = staged;
  *result = valueOf(data[3].parts[2]);
  // Word by word.
  reinterpret_cast<volatile int *>(&data[2].parts[1])[0] =
      reinterpret_cast<volatile int *>(&data[0].parts[0])[0];
}

static void structs() {
  Large *data = onDevice<Large>(4);
  setFields<<<1, 1, 0, stream>>>(data);
  copyStructs<<<1, 1, 0, stream>>>(data, sink);
  use(&data[2].parts[0].value, 0);
  use(&data[3].parts[5].tag, 0);
  EXPECT_UNWRITTEN(use<9>(&data[3].unset, 0), "bytes [216,224)");
  EXPECT_UNWRITTEN(use<10>(&data[2].parts[0].tag, 1), "bytes [113,116)");
}

__global__ void useIfTagged(const Small *data, int *result) {
  const Small part = *data;
  *result = part.tag ? part.value * 3 : 0;
}

__global__ void useField(const float4 *data, float *result) {
  const float4 all = *data;
  *result = all.x + all.z;
}

__global__ void scale(const float4 *data, float4 *result, float by) {
  const float4 all = *data;
  *result = make_float4(all.x * by, all.y * by, all.z * by, all.w * by);
}

__global__ void squareIf(const float *data, float *result, unsigned count) {
  float square = 0;
  if (threadIdx.x < count)
    square = data[threadIdx.x] * data[threadIdx.x];
  *result = square;
}

__global__ void findLargest(const float *data, float *result, int count) {
  float largest = 0;
  for (int i = 0; i < count; ++i)
    if (data[i] > largest)
      largest = data[i];
  *result = largest;
}

// The optimizer makes plain loads of a struct that is copied to be used.
static void fields() {
  Small *part = onDevice<Small>(1);
  EXPECT_OK(hipMemsetAsync(part, 0, 1, stream));
  useIfTagged<<<1, 1, 0, stream>>>(part, sink);
  auto *vector = onDevice<float4>(1);
  EXPECT_OK(hipMemsetAsync(vector, 0, 8, stream));
  EXPECT_UNWRITTEN((useField<<<1, 1, 0, stream>>>(vector, onDevice<float>(1))),
                   " in useField", "bytes [8,16)");
  float *floats = onDevice<float>(4), *result = onDevice<float>(1);
  EXPECT_UNWRITTEN((scale<<<1, 1, 0, stream>>>(vector, onDevice<float4>(1), 2)),
                   " in scale");
  EXPECT_UNWRITTEN((squareIf<<<1, 1, 0, stream>>>(floats, result, 1)),
                   " in squareIf");
  EXPECT_UNWRITTEN((findLargest<<<1, 1, 0, stream>>>(floats, result, 1)),
                   " in findLargest");
}

struct Padded {
  int key;
  double value;
};

struct Tiny {
  char tag;
  short value;
};

struct Id {
  int number;
  __device__ Id &operator=(const Id &other) {
    number = other.number;
    return *this;
  }
};

struct Record {
  Id id;
  float unset;
};

__global__ void setMembers(Padded *padded, Tiny *tiny, Record *record) {
  padded->key = 1;
  padded->value = 2;
  tiny->tag = 1;
  tiny->value = -1;
  record->id.number = 1;
}

static __device__ bool isNegative(Tiny tiny) { return tiny.value < 0; }

__global__ void movePadding(Padded *padded, const Tiny *tiny, Record *record,
                            int *result) {
  __shared__ Padded staged;
  const auto *words = reinterpret_cast<const int *>(padded);
  reinterpret_cast<int *>(&staged)[threadIdx.x] = words[threadIdx.x];
  reinterpret_cast<volatile int *>(padded + 1)[threadIdx.x] =
      const_cast<const volatile int *>(words)[threadIdx.x];
  __syncthreads();
  memcpy(padded + 2, padded, sizeof(Padded));
  record[1] = record[0];
  if (isNegative(*tiny))
    *result = staged.key + 1;
}

static void padding() {
  auto *padded = onDevice<Padded>(3);
  auto *tiny = onDevice<Tiny>(1);
  auto *record = onDevice<Record>(2);
  setMembers<<<1, 1, 0, stream>>>(padded, tiny, record);
  movePadding<<<1, 4, 0, stream>>>(padded, tiny, record, sink);
  EXPECT_UNWRITTEN(use<16>(&padded[2].key, 1), "bytes [36,40)");
}

__global__ void copyLarge(Large *data) { data[1] = data[0]; }

// A copy that is queued ahead of a set does not undo it.
static void overwritten() {
  Large *data = onDevice<Large>(2);
  BusyStream busy(stream);
  copyLarge<<<1, 1, 0, stream>>>(data);
  EXPECT_OK(hipMemsetAsync(data + 1, 0xcb, sizeof(Large), stream));
  use(&data[1].unset, 0);
  busy.finish();
}

__device__ __attribute__((noinline)) int pick(const int *data, int index) {
  return data[index] + 1;
}

template <int Case>
__global__ void inShared(int *result, unsigned writers, bool inCallee) {
  __shared__ int tile[96];
  if (threadIdx.x < writers)
    tile[threadIdx.x] = writers;
  __syncthreads();
  const int index = 95 - threadIdx.x;
  result[0] = inCallee ? pick(tile, index) : tile[index] + 1;
}

static void shared() {
  inShared<0><<<5, 96, 0, stream>>>(sink, 96, false);
  inShared<0><<<5, 96, 0, stream>>>(sink, 96, true);
  EXPECT_UNWRITTEN((inShared<1><<<1, 96, 0, stream>>>(sink, 94, false)),
                   "work-items (0..1,0,0) at offset 380..376",
                   "bytes [376,384)", "shared variable", "::tile");
  EXPECT_UNWRITTEN((inShared<2><<<1, 96, 0, stream>>>(sink, 95, true)),
                   " in pick", " in void inShared<2>", "::tile");
}

static void pieces() {
  int *slab = onDevice(100);
  EXPECT_OK(hipMemset(slab, 0, 400));
  finish();
  __amdgpu_asan_pool_add(slab, 400);
  __amdgpu_asan_pool_alloc(slab + 10, 40);
  set<<<1, 9, 0, stream>>>(slab + 10);
  EXPECT_UNWRITTEN(use<11>(slab + 10, 9), "bytes [36,40)", "40-byte region");
  // A new use does not hide the bytes from the old one, which is still queued.
  BusyStream busy(stream);
  use(slab + 10, 0);
  __amdgpu_asan_pool_free_async(slab + 10, stream);
  __amdgpu_asan_pool_alloc_async(slab + 10, 40, stream);
  busy.finish();
}

static void pool() {
  auto *data = reinterpret_cast<int *>(poolBytes(40, stream));
  set<<<1, 9, 0, stream>>>(data);
  use(data, 8);
  EXPECT_UNWRITTEN(use<12>(data, 9), "bytes [36,40)", " in hipMallocAsync");
}

// The block is handed out again while the kernels of its first use are queued.
static void reused() {
  auto *data = reinterpret_cast<int *>(poolBytes(40, stream));
  set<<<1, 10, 0, stream>>>(data);
  finish();
  BusyStream busy(stream);
  use(data, 8);
  EXPECT_OK(hipFreeAsync(data, stream));
  EXPECT_EQ(reinterpret_cast<int *>(poolBytes(40, stream)), data);
  onDevice(1);
  busy.finish();
}

static void graph() {
  int *data = onDevice(4);
  hipGraphExec_t exec = instantiate(capture(stream, [&] {
    EXPECT_OK(hipMemsetAsync(data, 0xcb, 8, stream));
    use(data, 1);
    use<13>(data, 2);
  }));
  EXPECT_UNWRITTEN(launch(exec, stream), "bytes [8,16)");
}

__global__ void setByAssembly(int *data, int *result) {
  asm volatile("global_store_dword %0, %1, off"
               :
               : "v"(data), "v"(1)
               : "memory");
  *result = *static_cast<volatile int *>(data) + 1;
}

// Pieces are not filled, so nothing but these rules keeps them silent.
static void unseen() {
  int *slab = onDevice(100);
  __amdgpu_asan_pool_add(slab, 400);
  __amdgpu_asan_pool_alloc(slab, 40);
  setByAssembly<<<1, 1, 0, stream>>>(slab, sink);
  finish();
  __amdgpu_asan_pool_alloc(slab + 10, 40);
  use(slab, 0);
  EXPECT_UNWRITTEN(use<14>(slab + 10, 0), "bytes [0,40)");
  setWithoutMode(slab + 10, stream);
  use(slab + 10, 0);
  finish();
  hipIpcMemHandle_t handle;
  EXPECT_OK(hipIpcGetMemHandle(&handle, slab));
  __amdgpu_asan_pool_alloc(slab + 20, 40);
  use(slab + 20, 0);
  finish();
}

static void cpu() {
  int *data = onDevice(100);
  data[5] = 1;
  use(data, 5);
  EXPECT_UNWRITTEN(use<15>(data, 50), "bytes [32,400)");
}

static void threads() {
  onThreads(4, [](int number) {
    EXPECT_OK(hipSetDevice(number % 2));
    hipStream_t own = newStream();
    int *result = onDevice(1);
    for (int round = 0; round < 10; ++round) {
      int *from = onDevice(64), *to = onDevice(64);
      set<<<1, 40, 0, own>>>(from);
      EXPECT_OK(hipMemcpyAsync(to, from, 256, hipMemcpyDefault, own));
      set<<<1, 24, 0, own>>>(to + 40);
      twice<0><<<1, 1, 0, own>>>(to, round * 7, result);
      inShared<0><<<2, 96, 0, own>>>(result, 96, true);
      EXPECT_OK(hipFree(from));
      EXPECT_OK(hipFree(to));
    }
  });
}

static void fatal() {
  __asan_set_error_report_callback(nullptr);
  int *data = onDevice(10);
  EXPECT_OK(hipMemset(data, 0, 8));
  use(data, 4);
  finish();
}

int main(int, char **argv) {
  stream = newStream();
  sink = onDevice(1);
  return runHipModes(argv, {{"blocks", blocks},
                            {"bytes", bytes},
                            {"writers", writers},
                            {"copies", copies},
                            {"structs", structs},
                            {"fields", fields},
                            {"shared", shared},
                            {"pieces", pieces},
                            {"pool", pool},
                            {"reused", reused},
                            {"padding", padding},
                            {"overwritten", overwritten},
                            {"graph", graph},
                            {"unseen", unseen},
                            {"cpu", cpu},
                            {"threads", threads},
                            {"fatal", fatal}});
}
#endif
