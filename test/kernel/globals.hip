// Globals have redzones, which show in nothing but reports.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// DEFINE: %{check} = FileCheck %s --implicit-check-not=ERROR --implicit-check-not=WARNING
// RUN: %once %t.o %hip_asan %if xnack %{ --checks=shadow -fno-sanitize-address-globals-dead-stripping %} -O2 -fsanitize-recover=address -c %s
// RUN: %cxx_asan %t.o -o %t %link_hip
// RUN: %env_asan_opts=halt_on_error=0 %run %t 2>&1 | %{check}

// With two translation units, whose copies of the runtime must merge. HIP 6 gets
// what the command gives it, constructor kernels included.
// RUN: %hip_asan %if rocm-6.3 %{ -mcode-object-version=5 -Xarch_device -mllvm=-amdgpu-lower-global-ctor-dtor=1 %} \
// RUN:   -fgpu-rdc -fsanitize-recover=address -DLINKED %s %S/Inputs/module.hip -o %t %link_hip
// RUN: %env_asan_opts=halt_on_error=0 %run %t 2>&1 | %{check} --check-prefixes=CHECK,LINKED

#include "Inputs/kernel_test.h"

__device__ int table[10];
__constant__ unsigned char letters[5] = "abcd";
__managed__ int shared[10] = {1, 2};
#ifdef LINKED
extern __device__ int moduleTable[7];
#endif

__global__ void sum(int *result, int last) {
  *result = table[last] + shared[1];
  shared[9] = 7;
}

__global__ void spell(int *result, int index) { *result = letters[index]; }

__global__ void countCalls(int index) {
  static volatile short calls[3];
  calls[index] = 1;
}

#ifdef LINKED
__global__ void elsewhere(int index) { moduleTable[index] = 1; }
#endif

int main() {
  size_t size = 0;
  EXPECT_OK(hipGetSymbolSize(&size, HIP_SYMBOL(table)));
  EXPECT_EQ(size, sizeof table);
  int values[10] = {};
  values[9] = 40;
  EXPECT_OK(hipMemcpyToSymbol(HIP_SYMBOL(table), values, size));
  EXPECT_OK(hipMemcpyFromSymbol(values, HIP_SYMBOL(table), size));
  EXPECT_OK(hipGetSymbolSize(&size, HIP_SYMBOL(letters)));
  EXPECT_EQ(size, sizeof letters);

  int *result = pinned(1);
  sum<<<1, 1>>>(result, 9);
  countCalls<<<1, 1>>>(2);
  finish();
  EXPECT_EQ(*result, 42);
  EXPECT_EQ(shared[9], 7);
  spell<<<1, 1>>>(result, 4);
  finish();
  say("correct");
  // CHECK: correct

  sum<<<1, 1>>>(result, 10);
  // CHECK:      ERROR: AddressSanitizer: global-buffer-overflow on amdgpu device 0
  // CHECK-NEXT: READ of size 4
  // CHECK-NEXT: #0 {{.*}} in sum(int*, int) {{.*}}globals.hip
  // CHECK:      is located 0 bytes after global variable 'table' defined in '{{.*}}globals.hip' (0x{{.*}}) of size 40
  // CHECK:      SUMMARY: AddressSanitizer: global-buffer-overflow
  spell<<<1, 1>>>(result, 5);
  // CHECK: ERROR: AddressSanitizer: global-buffer-overflow
  // CHECK: is located 0 bytes after global variable 'letters' {{.*}} of size 5
  countCalls<<<1, 1>>>(4);
  // CHECK: ERROR: AddressSanitizer: global-buffer-overflow
  // CHECK: is located 2 bytes after global variable '{{.*}}calls' {{.*}} of size 6
#ifdef LINKED
  elsewhere<<<1, 1>>>(7);
  // LINKED: ERROR: AddressSanitizer: global-buffer-overflow
  // LINKED: 0 bytes after global variable 'moduleTable' defined in '{{.*}}module.hip'
#endif
  finish();

  int *address = nullptr;
  EXPECT_OK(hipGetSymbolAddress(reinterpret_cast<void **>(&address),
                                HIP_SYMBOL(table)));
  (void)hipMemcpy(values, address + 1, sizeof values, hipMemcpyDeviceToHost);
  // CHECK: ERROR: AddressSanitizer: global-buffer-overflow on address
  // CHECK: is located 0 bytes after global variable 'table'
}
