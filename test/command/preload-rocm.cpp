// A program that links ROCm is no bystander: its leaks are reported though it
// was built without checks, and if it cannot be checked, the user is told.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// RUN: %cxx %s -o %t %link_hsa
// RUN: %run %t 2>&1 | count 0
// RUN: not %run %t leak 2>&1 | FileCheck %s --check-prefix=LEAK

// RUN: %cxx -fsanitize=leak %s -o %t.other %link_hsa
// RUN: env LSAN_OPTIONS=detect_leaks=0 %run %t.other 2>&1 | FileCheck %s --check-prefix=OTHER
// RUN: %cxx -fsanitize=address %s -o %t.other %link_hsa
// RUN: %env_asan_opts=detect_leaks=0 %run %t.other 2>&1 | FileCheck %s --check-prefix=OTHER
// RUN: %env_asan_opts=detect_leaks=0 %run_bare %t.other 2>&1 | count 0
// OTHER: amdgpu-asan: the GPU memory of {{.*}}.other is not checked: {{.*}}; rebuild it with 'amdgpu-asan c++'

#include <hsa/hsa.h>

static int *volatile Block;

int main(int Argc, char **) {
  if (hsa_init() != HSA_STATUS_SUCCESS)
    return 1;
  for (int I = 0; Argc > 1 && I < 10; ++I)
    // LEAK: LeakSanitizer: detected memory leaks
    // LEAK: in main {{.*}}preload-rocm.cpp:[[@LINE+1]]
    Block = new int;
  return hsa_shut_down() != HSA_STATUS_SUCCESS;
}
