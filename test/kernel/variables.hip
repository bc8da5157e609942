// Shared, per-thread and global variables are checked and named, also through
// calls that are not inlined.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// RUN: echo 'fun:*listed*' > %t.ignore
// DEFINE: %{flags} = -O2 %for_radeon
// DEFINE: %{gpu} = arch=gfx1030
// DEFINE: %{test} = %hip_asan %{flags} -fsanitize-ignorelist=%t.ignore -Wno-array-bounds %s -o %t %link_hip \
// DEFINE:   && %env_asan_opts=halt_on_error=0 %run(%{gpu}) %t 2>&1 \
// DEFINE:   | FileCheck %s --implicit-check-not=ERROR --implicit-check-not=WARNING
// RUN: %{test}
// REDEFINE: %{flags} = -O0 %for_any_mode
// REDEFINE: %{gpu} = xnack=0
// RUN: %{test}
// REDEFINE: %{flags} = -O3 -fgpu-rdc
// REDEFINE: %{gpu} = xnack=1
// RUN: %if long %{ %{test} %}

#include "Inputs/kernel_test.h"

__device__ int table[10];
__constant__ int constants[6] = {1};
__managed__ int managed[9];
template <typename T> __device__ T generic[5];

// A site reports once, so each case has its own.
template <int Case>
__device__ __attribute__((noinline)) int pick(const int *data, int index) {
  return data[index];
}

template <int Case>
__device__ __attribute__((noinline)) int pickTwice(const int *data, int index) {
  return pick<Case>(data, index) + pick<Case>(data, 0);
}

// Each kernel is correct if `excess` is 0.

__global__ void inShared(int *result, int excess) {
  __shared__ int tile[13], other[13];
  tile[threadIdx.x] = other[threadIdx.x] = excess;
  __syncthreads();
  // CHECK:      correct
  // CHECK:      ERROR: AddressSanitizer: shared-buffer-overflow on amdgpu device 0 at pc
  // CHECK-NEXT: READ of size 4 in workgroup id (0,0,0)
  // CHECK-NEXT: #0 {{.*}} in inShared(int*, int) {{.*}}variables.hip:[[@LINE+3]]
  // CHECK:      work-item (12,0,0) at offset 52
  // CHECK:      Offset 52 is located 0 bytes after shared variable 'inShared(int*, int)::tile' of size 52
  *result = tile[threadIdx.x + excess];
  // CHECK:      ERROR: AddressSanitizer: shared-buffer-overflow
  // CHECK:      #0 {{.*}} in int pick<0>
  // CHECK-NEXT: #1 {{.*}} in int pickTwice<0>
  // CHECK-NEXT: #2 {{.*}} in inShared(int*, int) {{.*}}variables.hip:[[@LINE+2]]
  // CHECK:      Offset -4 is located 4 bytes before shared variable '{{.*}}::other'
  *result += pickTwice<0>(other, -excess);
}

__global__ void inDynamic(int *result, int excess) {
  extern __shared__ int rest[];
  __shared__ int first[5];
  rest[threadIdx.x] = first[threadIdx.x % 5] = excess;
  __syncthreads();
  // CHECK: ERROR: AddressSanitizer: shared-buffer-overflow
  // CHECK: 0 bytes after dynamic shared variable 'rest', for which the launch asked for 60 bytes
  *result = rest[14 + excess] + first[4 - excess];
}

__global__ void onStack(int *result, int excess) {
  int direct[4] = {}, passed[7] = {};
  direct[excess] = 1;
  // CHECK: ERROR: AddressSanitizer: stack-buffer-overflow
  // CHECK: 0 bytes after per-thread variable 'direct' of size 16
  *result = direct[3 + excess];
  // CHECK: ERROR: AddressSanitizer: stack-buffer-overflow
  // CHECK: 0 bytes after per-thread variable 'passed' of size 28
  *result += pick<1>(passed, 6 + excess);
  // Pointers to its end and before its start are no error.
  *result += pick<2>(passed + 7, -1) + pick<2>(passed - 1, 1);
}

// A 1-based pointer may equal the address of the variable below the array.
__global__ void oneBased(int *result, int excess) {
  __shared__ int sharedBefore, shared[2], sharedAfter;
  int before = excess, own[2] = {}, after = excess;
  sharedBefore = shared[0] = sharedAfter = excess;
  *result = pick<6>(&before, 0) + pick<6>(own - 1, 1) + pick<6>(&after, 0) +
            pick<6>(&sharedBefore, 0) + pick<6>(shared - 1, 1) +
            pick<6>(&sharedAfter, 0);
}

// The optimizer sees this one, and deletes the access.
__global__ void provable(int *result, int excess) {
  int sums[3] = {1, 2, 3}, total = 0;
  if (!excess)
    return;
  // CHECK: ERROR: AddressSanitizer: stack-buffer-overflow
  // CHECK: variables.hip:[[@LINE+3]]
  // CHECK: 0 bytes after per-thread variable 'sums' of size 12
  for (int i = 0; i <= 3; ++i)
    total += sums[i];
  *result = total;
}

__global__ void inGlobals(int *result, int excess) {
  // CHECK: ERROR: AddressSanitizer: global-buffer-overflow
  // CHECK: 80 bytes after global variable 'table'
  *result = table[9 + 21 * excess];
  // CHECK: ERROR: AddressSanitizer: global-buffer-overflow
  // CHECK: 0 bytes after global variable 'constants'
  *result += pick<3>(constants, 5 + excess);
  // CHECK: ERROR: AddressSanitizer: global-buffer-overflow
  // CHECK: 0 bytes after global variable 'managed'
  *result += managed[8 + excess];
  // CHECK: ERROR: AddressSanitizer: global-buffer-overflow
  // CHECK: 4 bytes after global variable 'managed'
  *result += pick<4>(managed, 8 + 2 * excess);
  // CHECK: ERROR: AddressSanitizer: global-buffer-overflow
  // CHECK: 0 bytes after global variable 'generic<int>'
  *result += pick<5>(generic<int>, 4 + excess);
}

__global__ void fromHost(const int *data, int *result, int excess) {
  // CHECK: ERROR: AddressSanitizer: global-buffer-overflow
  // CHECK: 0 bytes after global variable 'managed'
  *result = data[8 + excess];
}

struct Reader {
  __device__ virtual int read(const int *data, int index) const = 0;

protected:
  ~Reader() = default;
};

template <int Shift> struct ShiftedReader final : Reader {
  __device__ int read(const int *data, int index) const override {
    return data[index + Shift];
  }
};

__global__ void throughVirtual(int *result, int excess) {
  __shared__ int cells[6];
  cells[5] = excess;
  const ShiftedReader<0> even;
  const ShiftedReader<1> odd;
  const Reader *volatile readers[] = {&even, &odd};
  // CHECK:      ERROR: AddressSanitizer: shared-buffer-overflow
  // CHECK:      #0 {{.*}} in ShiftedReader<1>::read(int const*, int) const {{/|[.]}}
  // CHECK-NEXT: #1 {{.*}} in throughVirtual{{.*}}variables.hip:[[@LINE+2]]
  // CHECK:      0 bytes after shared variable '{{.*}}::cells'
  *result = readers[excess]->read(cells, 5);
}

__device__ __attribute__((no_sanitize("address"))) int exempt(int index) {
  return table[index];
}

__device__ int listed(int index) { return table[index]; }

__global__ void leftUnchecked(int *result, int excess) {
  *result = exempt(9 + excess) + listed(9 + excess);
}

int main() {
  int *result = onDevice(1);
  for (const int excess : {0, 1}) {
    inShared<<<1, 13>>>(result, excess);
    inDynamic<<<1, 15, 15 * sizeof(int)>>>(result, excess);
    for (const auto kernel : {onStack, oneBased, provable, inGlobals})
      kernel<<<1, 1>>>(result, excess);
    fromHost<<<1, 1>>>(managed, result, excess);
    for (const auto kernel : {throughVirtual, leftUnchecked})
      kernel<<<1, 1>>>(result, excess);
    finish();
    say(excess ? "done" : "correct");
  }
  // CHECK: done
}
