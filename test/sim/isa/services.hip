// What a kernel asks of the host: printf, malloc and assert.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// RUN: %hip -O2 %if rocm-6.3 %{ -mcode-object-version=5 %} %s -o %t %link_hip
// RUN: %run_bare %t | FileCheck %s
// RUN: not --crash %run_bare %t fail 2>&1 | FileCheck %s --check-prefix=ASSERT

// RUN: %if long || rocm-7 %{ %hip @%S/Inputs/radeon.flags -O2 \
// RUN:   %if rocm-6.3 %{ -mcode-object-version=5 %} %s -o %t %link_hip \
// RUN:   && %run_bare(arch=gfx1030) %t | FileCheck %s %}

#include <hip/hip_runtime.h>

#include <cassert>
#include <cstdio>

__global__ void print() {
  if (threadIdx.x % 64 == 5)
    printf("%s %u.%u: %.3f\n", "item", +blockIdx.x, +threadIdx.x,
           threadIdx.x / 8.0);
  // CHECK-DAG: item 0.5: 0.625
  // CHECK-DAG: item 0.69: 8.625
  // CHECK-DAG: item 1.5: 0.625
  // CHECK-DAG: item 1.69: 8.625
}

__global__ void allocate(unsigned *total) {
  const unsigned count = threadIdx.x + 1;
  auto *block = static_cast<volatile unsigned *>(malloc(count * sizeof(int)));
  for (unsigned i = 0; i < count; ++i)
    block[i] = count;
  __syncthreads();
  for (unsigned i = 0; i < count; ++i)
    atomicAdd(total, block[i]);
  free(const_cast<unsigned *>(block));
  // The sum of the first 70 squares.
  // CHECK: total 116795
}

__global__ void insist(int arguments) {
  assert(arguments == 1);
  // ASSERT: services.hip:[[@LINE-1]]: {{.*}}insist{{.*}}arguments == 1
  // ASSERT-NOT: total
}

int main(int argc, char ** /*argv*/) {
  unsigned *total = nullptr;
  if (hipHostMalloc(&total, sizeof(*total)) != hipSuccess)
    return 1;
  *total = 0;
  insist<<<1, 1>>>(argc);
  print<<<2, 128>>>();
  allocate<<<1, 70>>>(total);
  if (hipDeviceSynchronize() != hipSuccess)
    return 1;
  printf("total %u\n", *total);
}
