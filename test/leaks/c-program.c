// A C program has no operator new of ASan's, which changes the stacks of ROCm's leaks.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// RUN: %cc_asan %s -o %t %link_hip -lhsa-runtime64
// RUN: %run %t hsa 2>&1 | count 0
// RUN: %run %t hip 2>&1 | count 0
// ROCm 6.3 needs a newer libstdc++ than the system's, and finds it by itself.
// RUN: %cc %s -o %t.plain %link_hip -lhsa-runtime64
// RUN: %run %t.plain hip 2>&1 | count 0
// RUN: not %run %t hip leak 2>&1 | FileCheck %s
// CHECK: SUMMARY: AddressSanitizer: 77 byte(s) leaked in 1 allocation(s).

#include <hip/hip_runtime_api.h>
#include <hsa/hsa.h>
#include <stdlib.h>
#include <string.h>

static void *volatile lost;

static int useHip(void) {
  char bytes[100] = {0};
  void *block = NULL;
  return hipMalloc(&block, sizeof bytes) || hipMemset(block, 1, sizeof bytes) ||
         hipMemcpy(bytes, block, sizeof bytes, hipMemcpyDeviceToHost) ||
         hipFree(block) || bytes[99] != 1;
}

int main(int argc, char **argv) {
  if (argc > 2)
    lost = malloc(77);
  lost = NULL;
  return strcmp(argv[1], "hip") == 0 ? useHip() : hsa_init() || hsa_shut_down();
}
