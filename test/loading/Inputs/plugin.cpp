// A library without a sanitizer that is linked with ROCr.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "hsa_test.h"

extern "C" char *allocateInPlugin(size_t size) {
  return allocate(Hsa().vram, size);
}

extern "C" void freeInPlugin(char *block) {
  release(block);
  EXPECT_OK(hsa_shut_down());
}

extern "C" int shadowed() { return 2; }
