//===-- Races.h -------------------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The mode `race`: has the runtime compare each access to shared memory with
// those of the workgroup's other waves, and tells it of all that may order
// them.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_PASS_RACES_H
#define ASAN_PASS_RACES_H

#include "Runtime.h"

namespace llvm::amdgpu_asan {

/// Comes before the bounds checks, which unmark the accesses that they have
/// proven to be in bounds.
void selectAccessesForRaces(Module &M);

/// Comes after them. \p Frames has the head of each checked function's list.
void checkRaces(Module &M, Runtime &RT,
                const DenseMap<const Function *, Value *> &Frames);

} // namespace llvm::amdgpu_asan

#endif // ASAN_PASS_RACES_H
