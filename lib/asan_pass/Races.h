//===-- Races.h -------------------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The instrumentation for --checks=race. It has the runtime compare each access
// to shared memory with those of the workgroup's other waves, and tells the
// runtime about everything that may order those accesses.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_PASS_RACES_H
#define ASAN_PASS_RACES_H

#include "Runtime.h"

namespace llvm::amdgpu_asan {

/// Must run before the bounds checks, which mark the accesses that they have
/// proven to be in bounds as unchecked.
void selectAccessesForRaces(Module &M);

/// Must run after the bounds checks. \p Frames has the head of each checked
/// function's list of frames.
void checkRaces(Module &M, Runtime &RT,
                const DenseMap<const Function *, Value *> &Frames);

} // namespace llvm::amdgpu_asan

#endif // ASAN_PASS_RACES_H
