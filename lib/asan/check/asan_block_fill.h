//===-- asan_block_fill.h ---------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Fills new blocks with device_malloc_fill_byte. The quarantine makes the
// runtime hand out fresh, zeroed memory, which hides reads of uninitialized
// bytes.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_BLOCK_FILL_H
#define ASAN_BLOCK_FILL_H

#include "asan/asan_flags.h"

namespace __asan {

inline bool NewBlocksAreFilled() {
  return flags()->device_malloc_fill_byte >= 0;
}

// Fills the block that starts at `ptr`, if there is one, and waits until the
// fill is done. Call it with no lock held, and before the block gets canaries.
// A `byte` of -1 does nothing.
void FillNewBlock(void *ptr, int byte = flags()->device_malloc_fill_byte);

void WarnOfUnfilledBlock(const void *ptr, const char *runtime, int status);

}  // namespace __asan

#endif  // ASAN_BLOCK_FILL_H
