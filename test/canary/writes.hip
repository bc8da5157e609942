// Canaries find stray writes in a program that was built without a sanitizer,
// on a GPU that has no XNACK and hides its memory from the CPU.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// RUN: %hip_any_gpu %s -o %t %link_hip %link_hsa
// DEFINE: %{run} = %run(xnack=0,small_bar=1) %t

#include "Inputs/kernels.h"

// RUN: %run_bare(xnack=0,small_bar=1) %t overflow
// RUN: not %{run} overflow 2>&1 | FileCheck %s --check-prefix=OVERFLOW
// RUN: not %run %t overflow 2>&1 | FileCheck %s --check-prefix=OVERFLOW
// RUN: %env_asan_opts=device_canaries=0 %{run} overflow
static void overflow() {
  int *other = deviceInts(1);
  innocent<<<1, 1>>>(other);
  int *data = deviceInts(25);
  storeAndWait(data, 25);
  EXPECT_OK(hipFree(data));
}
// OVERFLOW: ERROR: AddressSanitizer: heap-buffer-overflow on address [[ADDR:0x[0-9a-f]+]], found by a canary
// OVERFLOW-NEXT: WRITE changed 4 byte(s) in {{\[}}[[ADDR]],{{.*}}) to 2a 00 00 00{{$}}
// OVERFLOW-NEXT: found when the region was freed, by thread T0 here:
// OVERFLOW: in overflow(){{.*}}writes.hip:[[@LINE-5]]
// OVERFLOW: [[ADDR]] is located 0 bytes after 100-byte region
// OVERFLOW-NEXT: allocated by thread T0 here:
// OVERFLOW-NEXT: #0 {{.*}} in hipMalloc
// OVERFLOW: in overflow(){{.*}}writes.hip:[[@LINE-11]]
// OVERFLOW: The region is memory of amdgpu device 0.
// OVERFLOW: SUMMARY: AddressSanitizer: heap-buffer-overflow

int main(int, char **argv) {
  return runScenarios(argv, {{"overflow", overflow}});
}
