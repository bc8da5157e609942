// The optimizer neither hides a bad access nor brings an exempt one to light.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// RUN: %once %t.o %hip_asan -O3 -c %s && %cxx_asan %t.o -o %t %link_hip
// RUN: not %run %t 2>&1 | FileCheck %s --implicit-check-not=ERROR

#include "Inputs/kernel_test.h"

// The optimizer would let the caller load the value, and pass that.
static __device__ __attribute__((noinline, no_sanitize("address"))) int
exempt(const int *data) {
  return *data;
}

__global__ void callExempt(int *data, int index) {
  *data = exempt(data + index);
}

using Four = int __attribute__((ext_vector_type(4)));

// No index is valid, so the optimizer would drop the load.
__global__ void loadTooMuch(int *data, long index) {
  const int pair[2] = {*data, 7};
  // CHECK: ERROR: AddressSanitizer: stack-buffer-overflow
  // CHECK: in loadTooMuch{{.*}}optimizer.hip:[[@LINE+3]]
  // CHECK: work-item (0,0,0) at offset 16{{$}}
  // CHECK: 8 bytes after per-thread variable 'pair' of size 8
  const Four four = *reinterpret_cast<const Four *>(pair + index);
  *data = four.x + four.y + four.w;
}

int main() {
  callExempt<<<1, 1>>>(onDevice(1), 1);
  loadTooMuch<<<1, 1>>>(onDevice(1), 4);
  finish();
}
