// Wrong frees of HSA blocks.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// RUN: %cxx_asan -fsanitize-recover=address %s -o %t %link_hsa
// RUN: not %run %t twice 100 2>&1 | FileCheck %s -check-prefix=TWICE
// RUN: %env_asan_opts=device_quarantine_size_mb=0 not %run %t twice 100 2>&1 | FileCheck %s -check-prefix=TWICE
// RUN: not %run %t interior 2>&1 | FileCheck %s -check-prefix=INTERIOR
// RUN: not %run(small_bar=1) %t by-free 2>&1 | FileCheck %s -check-prefix=MISMATCH -DCALLS='hsa_amd_memory_pool_allocate vs free'
// RUN: not %run(small_bar=1) %t by-realloc 2>&1 | FileCheck %s -check-prefix=MISMATCH -DCALLS='hsa_amd_memory_pool_allocate vs free'
// RUN: not %run %t of-malloc 2>&1 | FileCheck %s -check-prefix=MISMATCH -DCALLS='malloc vs hsa_amd_memory_pool_free'
// RUN: %env_asan_opts=halt_on_error=0 %run %t twice 100 interior 2>&1 | FileCheck %s -check-prefixes=TWICE,INTERIOR
// RUN: %run %t either-call 2>&1 | count 0

#include "hsa_test.h"

static void twice() {
  const ScopedHsa hsa;
  char *block = allocate(hsa.vram, nextNumber());
  release(block);
  // TWICE: ERROR: AddressSanitizer: attempting double-free
  // TWICE-NEXT: in hsa_memory_free
  // TWICE-NEXT: in twice{{.*}}bad-free.cpp:[[@LINE+1]]
  EXPECT_EQ(hsa_memory_free(block), HSA_STATUS_ERROR_INVALID_ALLOCATION);
  // TWICE: is located 0 bytes inside of 100-byte region
  // TWICE-NEXT: freed by thread T0 here:
  // TWICE: in twice{{.*}}bad-free.cpp:[[@LINE-7]]
  // TWICE: previously allocated by thread T0 here:
  // TWICE: in twice{{.*}}bad-free.cpp:[[@LINE-10]]
  // TWICE: SUMMARY: AddressSanitizer: double-free {{.*}}bad-free.cpp:[[@LINE-6]]
}

static void interior() {
  const ScopedHsa hsa;
  char *block = allocate(hsa.vram, 100);
  // INTERIOR: ERROR: AddressSanitizer: attempting free on address which was not malloc()-ed
  // INTERIOR: is located 8 bytes inside of 100-byte region
  // INTERIOR: SUMMARY: AddressSanitizer: bad-free
  EXPECT_EQ(hsa_amd_memory_pool_free(block + 8),
            HSA_STATUS_ERROR_INVALID_ALLOCATION);
  release(block);
}

// MISMATCH: ERROR: AddressSanitizer: alloc-dealloc-mismatch ([[CALLS]])
// MISMATCH: is located 0 bytes inside of 100-byte region
static void byFree() { free(allocate(Hsa().vram, 100)); }
static void byRealloc() { free(realloc(allocate(Hsa().vram, 100), 200)); }
static void ofMalloc() {
  const Hsa hsa;
  hsa_amd_memory_pool_free(malloc(100));
}

static void eitherCall() {
  const ScopedHsa hsa;
  void *fromRegion = nullptr;
  EXPECT_OK(hsa_memory_allocate({hsa.system.handle}, 100, &fromRegion));
  EXPECT(isPoisoned(static_cast<char *>(fromRegion) + 100));
  EXPECT_OK(hsa_amd_memory_pool_free(fromRegion));
  EXPECT(isPoisoned(fromRegion));

  char *fromPool = allocate(hsa.vram, 100);
  EXPECT_OK(hsa_memory_free(pointerInfo(fromPool + 50).agentBaseAddress));
  EXPECT(isPoisoned(fromPool));
  EXPECT_OK(hsa_memory_free(nullptr));
}

int main(int, char **argv) {
  return runModes(argv, {{"twice", twice},
                         {"interior", interior},
                         {"by-free", byFree},
                         {"by-realloc", byRealloc},
                         {"of-malloc", ofMalloc},
                         {"either-call", eitherCall}});
}
