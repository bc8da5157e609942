// A checked kernel keeps its stack and its shared memory as they were.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// HIP 6.3 limits a dynamic stack to 16 KiB, and knows of one only in version 5.
// RUN: %hip_asan -O1 -g0 %if rocm-6.3 %{ -mcode-object-version=5 %} %s -o %t %link_hip
// RUN: %run %t large-array shared size 2>&1 | count 0

// RUN: %hip_asan -O0 -g0 -mcode-object-version=5 -nogpuinc --offload-device-only -S %S/Inputs/bare.hip -o - \
// RUN:   | FileCheck %s --check-prefix=STACK
// STACK: .uses_dynamic_stack: false

// With clang's own checks, the linker too can move shared memory.
// RUN: %if rocm-7 && xnack %{ %hip_asan --checks=shadow -O1 -g0 -fgpu-rdc %s -o %t %link_hip && %run %t shared size 2>&1 | count 0 %}

// A user may ask a later clang to move it to the heap, where it is checked.
// RUN: %if rocm-7 && xnack %{ %hip_asan --checks=shadow -O1 -Xarch_device -mllvm=-amdgpu-enable-sw-lower-lds=1 %s -o %t %link_hip \
// RUN:   && %run %t shared 2>&1 | count 0 %}
// RUN: %if rocm-7 && xnack %{ not %run %t shared-overflow 2>&1 | FileCheck %s %}

#include "Inputs/kernel_test.h"

constexpr int Lanes = 13;

__global__ void useLargeArray(int *result, int last) {
  volatile int array[5000];
  array[last] = 7;
  array[0] = 1;
  *result = array[last] + array[0];
}

__global__ void reverse(int *result, int excess) {
  __shared__ int tile[Lanes];
  // CHECK: ERROR: AddressSanitizer: heap-buffer-overflow on amdgpu device 0
  // CHECK: #0 {{.*}} in reverse{{.*}}own-memory.hip:[[@LINE+1]]
  tile[threadIdx.x + excess] = static_cast<int>(threadIdx.x);
  __syncthreads();
  result[threadIdx.x] = tile[Lanes - 1 - threadIdx.x];
}

static int firstOf(const int *data) {
  int first = 0;
  EXPECT_OK(hipMemcpy(&first, data, sizeof first, hipMemcpyDeviceToHost));
  return first;
}

static void largeArray() {
  int *result = onDevice(1);
  useLargeArray<<<1, 1>>>(result, 4999);
  EXPECT_EQ(firstOf(result), 8);
}

template <int Excess> static void shared() {
  int *result = onDevice(Lanes);
  reverse<<<1, Lanes>>>(result, Excess);
  EXPECT_EQ(firstOf(result), Lanes - 1);
}

static void size() {
  hipFuncAttributes attributes;
  EXPECT_OK(
      hipFuncGetAttributes(&attributes, reinterpret_cast<void *>(reverse)));
  EXPECT_EQ(attributes.sharedSizeBytes, Lanes * sizeof(int));
}

int main(int /*argc*/, char **argv) {
  return runModes(argv, {{"large-array", largeArray},
                         {"shared", shared<0>},
                         {"shared-overflow", shared<1>},
                         {"size", size}});
}
