//===-- asan_nearest_block.h ------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// ROCm's own buffers lie among the application's blocks, but are not what the
// application has meant to use.
//
//===----------------------------------------------------------------------===//
#ifndef ASAN_NEAREST_BLOCK_H
#define ASAN_NEAREST_BLOCK_H

#include "asan/report/asan_finding.h"

namespace __asan {

// Finds the application's block that an index may have strayed from.
bool FindNearestBlock(uptr addr, DeviceBlock *nearest);

// Makes a bad access in or next to one of ROCm's buffers an overflow of the
// application's nearest block. A kernel's arguments come first.
void NameApplicationBlock(Finding *finding);

}  // namespace __asan

#endif  // ASAN_NEAREST_BLOCK_H
