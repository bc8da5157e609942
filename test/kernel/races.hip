// --checks=race reports races between waves, and is silent on the idioms that
// only look like one.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// DEFINE: %{flags} = -O2 %for_radeon
// DEFINE: %{gpu} = arch=gfx1030
// DEFINE: %{prefixes} = CHECK,OPT
// DEFINE: %{test} = %hip_asan --checks=race %{flags} %s -o %t %link_hip \
// DEFINE:   && %env_asan_opts=halt_on_error=0 %run(%{gpu}) %t 2>&1 \
// DEFINE:   | FileCheck %s --check-prefixes=%{prefixes} --implicit-check-not=ERROR --implicit-check-not=WARNING
// RUN: %{test}

// RUN: echo 'kernel:reverse' > %t.supp
// RUN: not %amdgpu_asan run --sim=%{gpu} --suppressions %t.supp --report %t.json -- %t
// RUN: %python -m json.tool --compact %t.json | FileCheck %s --check-prefix=JSON
// RUN: not %amdgpu_asan run --sim=%{gpu} --report %t.sarif -- %t
// RUN: %python -m json.tool --compact %t.sarif | FileCheck %s --check-prefix=SARIF

// REDEFINE: %{flags} = -O3 -fgpu-rdc
// REDEFINE: %{gpu} = xnack=1
// RUN: %if long %{ %{test} %}
// REDEFINE: %{flags} = -O0 %for_any_mode
// REDEFINE: %{gpu} = xnack=0
// REDEFINE: %{prefixes} = CHECK
// RUN: %{test}

#include "Inputs/kernel_test.h"

#include <hip/hip_cooperative_groups.h>

#define NOINLINE __device__ __attribute__((noinline))

constexpr unsigned Items = 128, Last = Items - 1;

// With `wrong`, it only lets the first wave get ahead, so that the reports
// below can say which access comes second.
__device__ void barrierUnless(bool wrong) {
  if (!wrong)
    __syncthreads();
  else if (threadIdx.x >= warpSize)
    for (int nap = 0; nap < 50; ++nap)
      __builtin_amdgcn_s_sleep(127);
  __asm__ volatile("" ::: "memory");
}

// These are correct unless `wrong` is set.

// CHECK: correct
__global__ void reverse(int *out, bool wrong) {
  __shared__ int ids[Items];
  // CHECK:      ERROR: AddressSanitizer: data-race on amdgpu device 0 at pc
  // CHECK-NEXT: READ of size 4 in workgroup id (0,0,0)
  // CHECK-NEXT: #0 {{.*}} in reverse(int*, bool) {{.*}}races.hip:[[@LINE+14]]
  // CHECK:      In kernel 'reverse(int*, bool)', by 8 lane(s) of the first wave to report:
  // CHECK-NEXT: work-items (120..127,0,0) at offset 36..8, step -4
  // CHECK:      Previous write of size 4 by work-item (9,0,0) of another wave, with no barrier between:
  // CHECK-NEXT: #0 {{.*}} in reverse(int*, bool) {{.*}}races.hip:[[@LINE+7]]
  // CHECK:      Offset 36 is located 36 bytes inside of shared variable 'reverse(int*, bool)::ids' of size 512
  // CHECK:      The kernel was launched
  // CHECK:      SUMMARY: AddressSanitizer: data-race {{.*}}races.hip:[[@LINE+7]]
  // SARIF:      "ruleId":"data-race"
  // SARIF-SAME: "startLine":[[@LINE+2]]}}}}],"message":{"text":"previous access"}
  if (threadIdx.x < 16)
    ids[threadIdx.x] = *out;
  barrierUnless(wrong);
  if (threadIdx.x >= Items - 8)
    out[threadIdx.x] = ids[Items + 1 - threadIdx.x];
}

NOINLINE void put(char *to, char value) { *to = value; }

// The other bytes of the word are nobody else's business.
__global__ void bytes(int *out, bool wrong) {
  __shared__ char flags[8];
  extern __shared__ char rest[];
  // CHECK:      ERROR: AddressSanitizer: data-race
  // CHECK-NEXT: WRITE of size 1
  // CHECK-NEXT: #0 {{.*}} in put(
  // CHECK-NEXT: #1 {{.*}} in bytes({{.*}}races.hip:[[@LINE+14]]
  // CHECK:      Previous write of size 1 by work-item (0,0,0)
  // CHECK-NEXT: #0 {{.*}}races.hip:[[@LINE+8]]
  // CHECK:      Offset 5 is located 5 bytes inside of dynamic shared variable 'rest'
  // JSON:       "block":{{{.*}}"offset":5,"size":{{[0-9]+}},"variable":"rest"}
  // JSON-SAME:  "conflict":{"access":{"size":1,"type":"write"},"frames":[{{[^]]*}}"line":[[@LINE+5]],{{[^]]*}}],"work_item":[0,0,0]}
  // JSON-SAME:  "kind":"data-race"
  if (threadIdx.x == 0)
    put(&flags[1], 1);
  if (threadIdx.x == 0)
    rest[5] = 1;
  barrierUnless(true);
  if (threadIdx.x == Last) {
    put(&flags[2], 2);
    put(&rest[wrong ? 5 : 6], 2);
  }
  __syncthreads();
  out[threadIdx.x] = flags[threadIdx.x % 8] + rest[5];
}

// The writer is the first of the readers, and so not the one to name.
__global__ void readersThenWriter(int *out, bool wrong) {
  __shared__ int next;
  if (threadIdx.x == 0)
    next = 1;
  __syncthreads();
  barrierUnless(true);
  // CHECK:      ERROR: AddressSanitizer: data-race
  // CHECK-NEXT: WRITE of size 4
  // CHECK:      Previous read of size 4 by work-item (127,0,0)
  // CHECK-NEXT: #0 {{.*}}races.hip:[[@LINE+2]]
  if (threadIdx.x == 0 || threadIdx.x == Last)
    out[threadIdx.x] = next;
  if (threadIdx.x == 0)
    for (int nap = 0; nap < 200; ++nap)
      __builtin_amdgcn_s_sleep(127);
  // To store what it holds harms no reader.
  if (threadIdx.x == 0)
    *static_cast<volatile int *>(&next) = 1 + wrong;
}

// Waves that have all stored the same may read it. One that has not may not.
__global__ void sameValue(int *out, bool wrong) {
  __shared__ int size;
  if (threadIdx.x < Items - warpSize || !wrong)
    size = blockDim.x;
  barrierUnless(true);
  // CHECK:      ERROR: AddressSanitizer: data-race
  // CHECK-NEXT: READ of size 4
  // CHECK-NEXT: #0 {{.*}}races.hip:[[@LINE+1]]
  out[threadIdx.x] = size;
}

__global__ void histogram(int *out, bool wrong) {
  __shared__ int bins[4];
  if (threadIdx.x < 4)
    bins[threadIdx.x] = 0;
  barrierUnless(wrong);
  // CHECK:      ERROR: AddressSanitizer: data-race
  // CHECK:      Previous write of size 4 by work-item (0,0,0)
  // CHECK-NEXT: #0 {{.*}}races.hip:[[@LINE-4]]
  atomicAdd(&bins[threadIdx.x % 4], 1);
  __syncthreads();
  out[threadIdx.x] = bins[0];
}

__global__ void copies(int *out, bool wrong) {
  __shared__ int tile[Items];
  if (threadIdx.x == 0)
    __builtin_memset(tile, 0, blockDim.x * sizeof(int));
  __syncthreads();
  if (threadIdx.x == 0)
    __builtin_memcpy(tile, out, blockDim.x);
  barrierUnless(wrong);
  // CHECK:      ERROR: AddressSanitizer: data-race
  // CHECK-NEXT: READ of size 128
  // CHECK:      Previous write of size 128
  // CHECK:      Offset 100 is located
  if (threadIdx.x == Last)
    __builtin_memcpy(out + Items, tile + 25, blockDim.x);
}

// The numbers of the intervals come round many times.
__global__ void manyBarriers(int *out, bool wrong) {
  constexpr int Rounds = 600;
  __shared__ int late[Rounds];
  int sum = 0;
  for (int round = 0; round < Rounds; ++round) {
    if (threadIdx.x == 0)
      late[round] = round;
    if (threadIdx.x == Last && round >= 254)
      sum += late[round - 254];
    __syncthreads();
  }
  if (threadIdx.x == 0)
    late[0] = 1;
  barrierUnless(wrong);
  // CHECK: ERROR: AddressSanitizer: data-race
  // CHECK: #0 {{.*}}races.hip:[[@LINE+1]]
  out[threadIdx.x] = sum + late[0];
}

__global__ void skipsBarrier(int *out, bool wrong) {
  __shared__ int ids[Items];
  ids[threadIdx.x] = *out;
  // CHECK:      ERROR: AddressSanitizer: barrier-divergence on amdgpu device 0 at pc
  // CHECK-NEXT: BARRIER in workgroup id (0,0,0)
  // CHECK:      in skipsBarrier({{.*}}races.hip:[[@LINE+7]]
  // CHECK:      work-items (3..4,0,0){{$}}
  // CHECK:      They skipped the previous barrier, which other lanes of their wave reached here:
  // OPT:        in skipsBarrier({{.*}}races.hip:[[@LINE+2]]
  if (!wrong || threadIdx.x - 3 >= 2)
    __syncthreads();
  out[threadIdx.x] = ids[threadIdx.x ^ 1];
  __syncthreads();
}

// The rest are correct.

__global__ void endsEarly(int *out, bool) {
  __shared__ int ids[Items];
  ids[threadIdx.x] = threadIdx.x;
  if (threadIdx.x >= 20)
    return;
  __syncthreads();
  const int far = ids[Last - threadIdx.x];
  __syncthreads();
  ids[Last - threadIdx.x] = out[threadIdx.x] = far + 1;
}

__device__ __attribute__((noinline, no_sanitize("address"))) void unchecked() {
  __syncthreads();
}

__global__ void otherBarriers(int *out, bool) {
  __shared__ int ids[Items];
  int sum = 0;
  const auto exchange = [&](auto barrier) {
    ids[threadIdx.x] = ++sum;
    barrier();
    sum += ids[Last - threadIdx.x];
    barrier();
  };
  exchange([&] { sum += __syncthreads_count(threadIdx.x < 3); });
  exchange([] { cooperative_groups::this_thread_block().sync(); });
  exchange([] { unchecked(); });
  exchange([] {
    __asm__ volatile("s_waitcnt lgkmcnt(0)\ns_barrier" ::: "memory");
  });
  out[threadIdx.x] = sum;
}

__global__ void byHand(int *out, bool) {
  __shared__ int data[2], lock, total, highest;
  __shared__ volatile int ready;
  if (threadIdx.x == 0)
    ready = lock = total = highest = 0;
  __syncthreads();
  if (threadIdx.x == 0) {
    data[*out & 1] = data[~*out & 1] = 5;
    __threadfence_block();
    ready = 1;
  }
  if (threadIdx.x == Last) {
    while (!ready)
      ;
    __threadfence_block();
    out[1] = data[1];
  }
  __syncthreads();
  if (threadIdx.x % warpSize == 0) {
    while (atomicCAS(&lock, 0, 1))
      ;
    __threadfence_block();
    ++total;
    __threadfence_block();
    atomicExch(&lock, 0);
  }
  __syncthreads();
  if (int(threadIdx.x) > highest)
    atomicMax(&highest, threadIdx.x);
  __syncthreads();
  out[2] = total + highest;
}

// The optimizer would like to load these where the program does not.
__global__ void speculation(int *out, bool) {
  __shared__ int sum, halves[2];
  if (threadIdx.x == 0)
    sum = halves[0] = halves[1] = 0;
  __syncthreads();
  for (unsigned turn = 0; turn < blockDim.x; ++turn)
    if (threadIdx.x == 2 * Items * turn)
      sum += turn + 1;
  const int &half = threadIdx.x < Items - warpSize ? halves[0] : halves[1];
  const int own = half;
  barrierUnless(true);
  if (threadIdx.x == Last)
    halves[1] = own + 1;
  __syncthreads();
  out[threadIdx.x] = sum + own + halves[1];
}

NOINLINE void bump(int *shared, int *global, bool useShared) {
  ++*(useShared ? shared : global);
}

// Only shared memory is looked at, and only between waves.
__global__ void outOfScope(int *out, bool) {
  __shared__ int own[Items];
  own[threadIdx.x] = 1;
  bump(&own[threadIdx.x ^ 1], out, threadIdx.x % 3);
  __syncthreads();
  out[threadIdx.x] = own[threadIdx.x];
}

int main() {
  int *out = pinned(size_t{2} * Items);
  for (const bool wrong : {false, true}) {
    for (const auto kernel :
         {reverse, bytes, readersThenWriter, sameValue, histogram, copies,
          manyBarriers, skipsBarrier, endsEarly, otherBarriers, byHand,
          speculation, outOfScope}) {
      std::memset(out, 1, Items * sizeof(int));
      kernel<<<1, Items, kernel == bytes ? 8 : 0>>>(out, wrong);
      finish();
    }
    say(wrong ? "done" : "correct");
  }
  // CHECK: done
}
