// The optimizer neither hides a bad access nor brings an exempt one to light.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// RUN: %once %t.o %hip_asan -O3 -c %s && %cxx_asan %t.o -o %t %link_hip
// RUN: not %run %t exempt oversized 2>&1 | FileCheck %s --implicit-check-not=ERROR
// RUN: not %run %t choice 2>&1 | FileCheck %s --check-prefix=CHOICE --implicit-check-not=ERROR

#include "Inputs/kernel_test.h"

// The optimizer would let the caller load the value, and pass that.
static __device__ __attribute__((noinline, no_sanitize("address"))) int
peek(const int *data) {
  return *data;
}

__global__ void callExempt(int *data, int index) { *data = peek(data + index); }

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

// The optimizer would take the larger array to be the one that is chosen.
__global__ void choose(int *data, bool isLarge) {
  int small[2] = {*data, 1};
  int large[4] = {*data, 1, 2, 3};
  const int *chosen = isLarge ? large : small;
  // CHOICE: fits
  // CHOICE: ERROR: AddressSanitizer: stack-buffer-overflow
  // CHOICE: in choose{{.*}}optimizer.hip:[[@LINE+2]]
  // CHOICE: 4 bytes after per-thread variable 'small' of size 8
  *data = chosen[3];
}

static void exempt() { callExempt<<<1, 1>>>(onDevice(1), 1); }

static void oversized() {
  loadTooMuch<<<1, 1>>>(onDevice(1), 4);
  finish();
}

static void choice() {
  choose<<<1, 1>>>(onDevice(1), true);
  finish();
  say("fits");
  choose<<<1, 1>>>(onDevice(1), false);
  finish();
}

int main(int /*argc*/, char **argv) {
  return runModes(
      argv, {{"exempt", exempt}, {"oversized", oversized}, {"choice", choice}});
}
