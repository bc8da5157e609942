//===-- asan_hip_blocks.h ---------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The application's HIP blocks in the device allocator's books.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_HIP_BLOCKS_H
#define ASAN_HIP_BLOCKS_H

#include "asan/core/asan_block_kind.h"
#include "asan/core/asan_hip_calls.h"

namespace __asan {

// Marks the block that `call` is about to return as the application's. Every
// allocation passes through here, with no lock held and outside of HIP.
void ClaimHipBlock(const ScopedHipCall &call, const void *ptr,
                   HipOrigin origin);

}  // namespace __asan

#endif  // ASAN_HIP_BLOCKS_H
