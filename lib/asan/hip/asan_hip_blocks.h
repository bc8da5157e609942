//===-- asan_hip_blocks.h ---------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Marks the application's HIP blocks in the device allocator's registry.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_HIP_BLOCKS_H
#define ASAN_HIP_BLOCKS_H

#include "asan/core/asan_block_kind.h"
#include "asan/core/asan_hip_types.h"

namespace __asan {

// Marks the block that a HIP call is about to return as the application's, and
// plants its canaries. Call it for every allocation, with no lock held and
// outside of HIP. The block's device is that of `stream`, or else the current
// one.
void ClaimHipBlock(const void *ptr, HipOrigin origin,
                   HipStream stream = nullptr);

}  // namespace __asan

#endif  // ASAN_HIP_BLOCKS_H
