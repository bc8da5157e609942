// A dmabuf's offset leads to the program's bytes, which outlive their block untouched.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// UNSUPPORTED: rocm-5.2

// RUN: %cxx_asan %s -o %t %link_hsa
// RUN: %run %t 2>&1 | count 0

#include "hsa_test.h"

#include <sys/mman.h>

int main() {
  const ScopedHsa hsa;
  for (const size_t size : {2 * Page, 3 * MiB}) {
    char *block = allocate(hsa.vram, size);
    hsa.write(block, pattern(size));
    int descriptor = -1;
    uint64_t offset = 0;
    EXPECT(hsa_amd_portable_export_dmabuf(block, size + 1, &descriptor,
                                          &offset) != HSA_STATUS_SUCCESS);
    EXPECT_OK(hsa_amd_portable_export_dmabuf(block + Page, Page, &descriptor,
                                             &offset));
    release(block);
    void *view = mmap(nullptr, Page, PROT_READ, MAP_SHARED, descriptor, offset);
    EXPECT(view != MAP_FAILED);
    EXPECT_OK(memcmp(view, pattern(Page, Page).data(), Page));
    EXPECT_OK(munmap(view, Page));
    EXPECT_OK(hsa_amd_portable_close_dmabuf(descriptor));
  }
}
