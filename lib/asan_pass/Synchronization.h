//===-- Synchronization.h ---------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// For --checks=race: recognizes what may order the accesses of two waves.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_PASS_SYNCHRONIZATION_H
#define ASAN_PASS_SYNCHRONIZATION_H

#include "llvm/IR/Instruction.h"

namespace llvm::amdgpu_asan {

/// Whether the wave waits at \p I for all other waves of its workgroup.
bool isWorkgroupBarrier(const Instruction &I);

/// An atomic instruction, or one of the GPU's own atomic intrinsics.
bool isAtomicAccess(const Instruction &I);

/// Whether \p I may be the waiting side of a synchronization that the program
/// has made by hand, as with a flag or a lock.
bool mayAcquire(const Instruction &I);

} // namespace llvm::amdgpu_asan

#endif // ASAN_PASS_SYNCHRONIZATION_H
