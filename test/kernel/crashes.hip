// What would stop a GPU is traced to a line or to a launch.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// RUN: %once %t.o %hip_asan -O1 %for_any_mode -c %s
// RUN: %cxx_asan %t.o -o %t %link_hip
// DEFINE: %{fails} = sh -c '! "$@"' -
// RUN: %{fails} %run(xnack=1) %t null 2>&1 | FileCheck %s --check-prefixes=LINE,NULL
// RUN: %{fails} %run(xnack=1) %t wild 2>&1 | FileCheck %s --check-prefixes=LINE,WILD
// RUN: %{fails} %run(xnack=0) %t host 2>&1 | FileCheck %s --check-prefixes=LINE,HOST
// RUN: %{fails} %run(xnack=0,gpus=2) %t peer 2>&1 | FileCheck %s --check-prefixes=LINE,PEER
// RUN: %env_asan_opts=halt_on_error=0 not %run(xnack=0) %t recurse 2>&1 | FileCheck %s --check-prefix=STACK
// RUN: %{fails} %run(xnack=0) %t trap 2>&1 | FileCheck %s --check-prefix=TRAP

#include "Inputs/kernel_test.h"

// LINE:      ERROR: AddressSanitizer: gpu-memory-fault on amdgpu device {{[01]}}
// LINE-NEXT: WRITE of size 4 in workgroup id (1,0,0)
// LINE-NEXT: #0 {{.*}} in store(int*) {{.*}}crashes.hip:[[@LINE+4]]
// LINE:      work-item (5,0,0) at
__global__ void store(int *data) {
  if (blockIdx.x == 1 && threadIdx.x == 5)
    data[2] = 1;
}

static void storeTo(void *data) {
  store<<<2, 8>>>(static_cast<int *>(data));
  (void)hipDeviceSynchronize();
}

// NULL: address points to the zero page
// WILD: 0x7777777777777778 is a wild pointer
static void wild() { storeTo(reinterpret_cast<void *>(0x7777777777777770)); }

static void host() {
  int onHost[4];
  // HOST: 'onHost' {{.*}} is inside this variable
  // HOST: only after hipHostRegister
  storeTo(onHost);
}

static void peer() {
  int *data = onDevice(4);
  EXPECT_OK(hipSetDevice(1));
  // PEER: 8 bytes inside of 16-byte region
  // PEER: this GPU has not been given such access
  storeTo(data);
}
// LINE: The kernel was launched by thread T0 here:
// LINE: SUMMARY: AddressSanitizer: gpu-memory-fault {{.*}}crashes.hip:{{.*}} in store

// NOLINTNEXTLINE(misc-no-recursion)
__device__ __attribute__((noinline)) unsigned descend(unsigned depth) {
  return depth ? (descend(depth - 1) ^ depth) * 3 : 0;
}

__global__ void explore(unsigned *result) { *result = descend(1000000); }

static void recurse() {
  // STACK:      ERROR: AddressSanitizer: stack-overflow on amdgpu device 0
  // STACK-NEXT: CALL in workgroup id (0,0,0)
  // STACK-NEXT: #0 {{.*}} in descend
  // STACK-NEXT: #1 {{.*}} in descend
  // STACK:      In kernel 'explore(unsigned int*)'
  // STACK:      hipLimitStackSize
  explore<<<1, 1>>>(onDevice<unsigned>(1));
  finish();
}

__global__ void giveUp() { __builtin_trap(); }

static void trap() {
  // TRAP:      WARNING: AddressSanitizer: a GPU queue has stopped
  // TRAP-NEXT: Kernel 'giveUp()' (launch 1, HIP device 0) was launched by thread T0 here:
  giveUp<<<1, 1>>>();
  finish();
}

int main(int /*argc*/, char **argv) {
  return runModes(argv, {{"null", [] { storeTo(nullptr); }},
                         {"wild", wild},
                         {"host", host},
                         {"peer", peer},
                         {"recurse", recurse},
                         {"trap", trap}});
}
