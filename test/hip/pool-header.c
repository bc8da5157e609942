// The pools' header serves C and C++, and costs nothing without checks.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// DEFINE: %{strict} = -Wall -Wextra -Wpedantic -Werror
// RUN: %cc %{strict} -std=c99 -I%prefix/include %s -o %t && llvm-nm %t | not grep amdgpu_asan
// RUN: %cxx %{strict} -x c++ -I%prefix/include %s -o %t && llvm-nm %t | not grep amdgpu_asan

// RUN: %cc_asan %{strict} %s -o %t && not %t 2>&1 | FileCheck %s
// RUN: %cc %{strict} -DAMDGPU_ASAN_POOLS -I%prefix/include %s -o %t
// RUN: %t && not %run %t 2>&1 | FileCheck %s

#include <sanitizer/amdgpu_asan_interface.h>

static char slab[64], other[8];

int main(void) {
  // CHECK: WARNING: AddressSanitizer: the pieces of the slab at 0x{{.*}} are not checked: it is in no block of HIP or HSA
  __amdgpu_asan_pool_add(slab, sizeof slab);
  __amdgpu_asan_pool_alloc(slab, 8);
  __amdgpu_asan_pool_alloc_async(slab + 8, 8, NULL);
  __amdgpu_asan_pool_free_async(slab + 8, NULL);
  __amdgpu_asan_pool_free(slab);
  __amdgpu_asan_pool_remove(slab);
  // CHECK-NEXT: ====
  // CHECK-NEXT: ERROR: AddressSanitizer: bad-pool-call {{.*}}: the piece lies in no slab
  // CHECK: in main {{.*}}pool-header.c:[[@LINE+1]]
  __amdgpu_asan_pool_alloc(other, sizeof other);
  return 0;
}
