// The simulator serves a runtime that is opened late, closed and opened again,
// even while the loader's lock is held.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// REQUIRES: sim
// RUN: %cc %S/Inputs/open_and_close.c -o %t
// RUN: %cxx -std=c++17 %s -o %t.so -shared -fPIC %link_hsa
// RUN: %run_bare %t %t.so | FileCheck %s
// CHECK-COUNT-3: filled

// RUN: not env AMDGPU_SIM=gpus=9 LD_PRELOAD=%libdir/libamdgpu-sim.so \
// RUN:   %t %t.so 2>&1 | FileCheck %s --check-prefix=BAD
// BAD: amdgpu-sim: AMDGPU_SIM: bad simulator setting 'gpus=9'; gpus takes
// BAD-NOT: amdgpu-sim

#include "hsa_test.h"

namespace {

[[gnu::constructor]] void runKernel() {
  const ScopedHsa hsa;
  char *block = allocate(hsa.vram, Page);
  EXPECT_OK(hsa_amd_memory_fill(block, ~0U, Page / sizeof(uint32_t)));
  EXPECT(hsa.read(block, Page) == Bytes(Page, UINT8_MAX));
  puts("filled");
}

} // namespace
