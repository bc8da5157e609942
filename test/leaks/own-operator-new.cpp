// ROCm's leaks stay ROCm's when they pass through the program's operator new.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// RUN: %cxx %s -o %t %link_hip
// RUN: %env_asan_opts=detect_leaks=1 %run %t 2>&1 | count 0
// RUN: %env_asan_opts=detect_leaks=1 not %run %t leak 2>&1 | FileCheck %s
// CHECK: SUMMARY: AddressSanitizer: 77 byte(s) leaked in 1 allocation(s).

#include <cstdlib>
#include <hip/hip_runtime_api.h>

void *operator new(size_t size) { return std::malloc(size); }
void operator delete(void *block) noexcept { std::free(block); }
void operator delete(void *block, size_t) noexcept { std::free(block); }

static void *volatile lost;

int main(int argc, char **) {
  if (argc > 1)
    lost = operator new(77);
  lost = nullptr;
  void *block = nullptr;
  return hipMalloc(&block, 100) || hipMemset(block, 1, 100) || hipFree(block);
}
