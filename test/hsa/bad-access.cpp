// A host access that leaves an HSA block, or follows its free, is reported to the byte.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// RUN: %cxx_asan %s -o %t %link_hsa
// RUN: not %run %t access vram 100 100 2>&1 | FileCheck %s -check-prefixes=ACCESS,VRAM -DWHERE='0 bytes after 100'
// RUN: not %run %t access system 4096 -1 2>&1 | FileCheck %s -check-prefixes=ACCESS,SYSTEM -DWHERE='1 bytes before 4096'
// RUN: not %run %t access vram 2097152 2101247 2>&1 | FileCheck %s -check-prefixes=ACCESS,VRAM -DWHERE='4095 bytes after 2097152'
// RUN: %env_asan_opts=device_redzone=65536 not %run %t access vram 1 -65536 2>&1 | FileCheck %s -check-prefixes=ACCESS,VRAM -DWHERE='65536 bytes before 1'
// RUN: not %run(small_bar=1) %t access vram 13 13 2>&1 | FileCheck %s -check-prefixes=ACCESS,VRAM -DWHERE='0 bytes after 13'
// RUN: not %run %t after-free 2>&1 | FileCheck %s -check-prefix=FREED
// RUN: not %run(small_bar=1) %t scribbled 2>&1 | FileCheck %s -check-prefix=FREED
// RUN: %cxx_asan_shared %s -o %t.shared %link_hsa
// RUN: not %run %t.shared access vram 100 100 2>&1 | FileCheck %s -check-prefixes=ACCESS,VRAM -DWHERE='0 bytes after 100'
// RUN: not %run %t.shared after-free 2>&1 | FileCheck %s -check-prefix=FREED

#include "hsa_test.h"

static void accessByte() {
  const Hsa hsa;
  const hsa_amd_memory_pool_t pool = hsa.pool(nextArgument());
  char *block = allocate(pool, nextNumber());
  // ACCESS: ERROR: AddressSanitizer: heap-buffer-overflow
  // ACCESS-NEXT: WRITE of size 1
  // ACCESS-NEXT: in accessByte{{.*}}bad-access.cpp:[[@LINE+1]]
  block[nextNumber()] = 1;
  // ACCESS: is located [[WHERE]]-byte region
  // ACCESS-NEXT: allocated by thread T0 here:
  // ACCESS-NEXT: in hsa_amd_memory_pool_allocate
  // ACCESS: in accessByte{{.*}}bad-access.cpp:[[@LINE-8]]
  // VRAM: The region is memory of amdgpu device 0.
  // SYSTEM: The region is host memory from the HSA runtime.
  // ACCESS: SUMMARY: AddressSanitizer: heap-buffer-overflow
}

static void useAfterFree(char *block) {
  release(block);
  // FREED: ERROR: AddressSanitizer: heap-use-after-free
  // FREED: in useAfterFree{{.*}}bad-access.cpp:[[@LINE+1]]
  readByte(block + 7);
  // FREED: is located 7 bytes inside of 100-byte region
  // FREED-NEXT: freed by thread T0 here:
  // FREED-NEXT: in hsa_amd_memory_pool_free
  // FREED: in useAfterFree{{.*}}bad-access.cpp:[[@LINE-7]]
  // FREED: previously allocated by thread T0 here:
}

static void afterFree() { useAfterFree(allocate(Hsa().vram, 100)); }

// The GPU overwrites the bytes where a host allocator would keep its header.
static void scribbled() {
  const Hsa hsa;
  char *block = allocate(hsa.vram, 100);
  const auto uncheckedFill = reinterpret_cast<decltype(&hsa_amd_memory_fill)>(
      realFunction("hsa_amd_memory_fill"));
  EXPECT_OK(uncheckedFill(block - Page, ~0U, Page / 4));
  useAfterFree(block);
}

int main(int, char **argv) {
  return runModes(argv, {{"access", accessByte},
                         {"after-free", afterFree},
                         {"scribbled", scribbled}});
}
