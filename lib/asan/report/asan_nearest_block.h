//===-- asan_nearest_block.h ------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Chooses which of the application's blocks a report names. ROCm's internal
// buffers lie among those blocks, but a stray access was not meant for them.
//
//===----------------------------------------------------------------------===//
#ifndef ASAN_NEAREST_BLOCK_H
#define ASAN_NEAREST_BLOCK_H

#include "asan/report/asan_finding.h"

namespace __asan {

// Finds the application's block that is nearest to `addr`, within the distance
// that a wrong index can reach.
bool FindNearestBlock(uptr addr, DeviceBlock *nearest);

// If the access is in or next to one of ROCm's buffers, rewrites the finding as
// an overflow of the application's nearest block. Blocks that the kernel's
// arguments point to are preferred.
void NameApplicationBlock(Finding *finding);

}  // namespace __asan

#endif  // ASAN_NEAREST_BLOCK_H
